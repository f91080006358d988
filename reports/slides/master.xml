{# The default template. Boxes are left, top, width and height in points, on a slide of 960 by 540. #}
{% macro render_geometry(box) %}
{% set left, top, width, height = box %}
<a:xfrm>
  <a:off x="{{ (12700 * left) | int }}" y="{{ (12700 * top) | int }}"/>
  <a:ext cx="{{ (12700 * width) | int }}" cy="{{ (12700 * height) | int }}"/>
</a:xfrm>
<a:prstGeom prst="rect"><a:avLst/></a:prstGeom>
{% endmacro %}

{% macro render_fill(colour) %}<a:solidFill><a:schemeClr val="{{ colour }}"/></a:solidFill>{% endmacro %}

{% macro render_style(size, colour, alignment="l", is_heading=false) %}
<a:lvl1pPr marL="0" indent="0" algn="{{ alignment }}">
  <a:buNone/>
  <a:defRPr sz="{{ 100 * size }}" b="{{ is_heading | int }}">{{ render_fill(colour) }}<a:latin typeface="{{ '+mj-lt' if is_heading else '+mn-lt' }}"/></a:defRPr>
</a:lvl1pPr>
{% endmacro %}

{# Without a `box`, a placeholder inherits the master's. #}
{% macro render_placeholder(id, name, attributes, box=none, anchor="t", style="") %}
<p:sp>
  <p:nvSpPr><p:cNvPr id="{{ id }}" name="{{ name }}"/><p:cNvSpPr><a:spLocks noGrp="1"/></p:cNvSpPr><p:nvPr><p:ph{{ attributes | xmlattr }}/></p:nvPr></p:nvSpPr>
  <p:spPr>{% if box %}{{ render_geometry(box) }}{% endif %}</p:spPr>
  <p:txBody>
    <a:bodyPr{% if box %} lIns="0" tIns="0" rIns="0" bIns="0" anchor="{{ anchor }}"{% endif %}/>
    <a:lstStyle>{{ style }}</a:lstStyle>
    <a:p>{% if attributes.get("type") == "sldNum" %}<a:fld id="{B6F15528-21DE-4FAA-801E-634DDDAF4B2B}" type="slidenum"><a:t>‹#›</a:t></a:fld>{% endif %}</a:p>
  </p:txBody>
</p:sp>
{% endmacro %}

{% macro render_band(box) %}
<p:sp>
  <p:nvSpPr><p:cNvPr id="8" name="Band"/><p:cNvSpPr/><p:nvPr userDrawn="1"/></p:nvSpPr>
  <p:spPr>{{ render_geometry(box) }}{{ render_fill("accent1") }}<a:ln><a:noFill/></a:ln></p:spPr>
</p:sp>
{% endmacro %}

{% macro render_shape_tree() %}
<p:spTree><p:nvGrpSpPr><p:cNvPr id="1" name=""/><p:cNvGrpSpPr/><p:nvPr/></p:nvGrpSpPr><p:grpSpPr/>{{ caller() }}</p:spTree>
{% endmacro %}

{% macro render_master() %}
<p:sldMaster {{ namespaces }}>
  <p:cSld>
    <p:bg><p:bgRef idx="1001"><a:schemeClr val="bg1"/></p:bgRef></p:bg>
    {% call render_shape_tree() %}
    {{ render_band((0, 30, 12, 48)) }}
    {{ render_placeholder(2, "Title", {"type": "title"}, (44, 22, 872, 64), "ctr") }}
    {{ render_placeholder(3, "Content", {"type": "body", "idx": 1}, (44, 92, 872, 412)) }}
    {{ render_placeholder(4, "Slide number", {"type": "sldNum", "idx": 4}, (856, 509, 60, 22), "ctr", render_style(11, "tx2", "r")) }}
    {% endcall %}
  </p:cSld>
  <p:txStyles>
    <p:titleStyle>{{ render_style(24, "tx1", is_heading=true) }}</p:titleStyle>
    <p:bodyStyle>{{ render_style(18, "tx1") }}</p:bodyStyle>
    <p:otherStyle>{{ render_style(18, "tx1") }}</p:otherStyle>
  </p:txStyles>
</p:sldMaster>
{% endmacro %}

{% macro render_title_layout() %}
<p:sldLayout {{ namespaces }}><p:cSld name="Title Slide">
  {% call render_shape_tree() %}
  {{ render_band((0, 136, 960, 234)) }}
  {{ render_placeholder(2, "Title", {"type": "ctrTitle"}, (64, 156, 832, 194), "ctr", render_style(40, "bg1", is_heading=true)) }}
  {{ render_placeholder(3, "Subtitle", {"type": "subTitle", "idx": 1}, (64, 396, 832, 108), "t", render_style(18, "tx2")) }}
  {% endcall %}
</p:cSld></p:sldLayout>
{% endmacro %}

{% macro render_content_layout() %}
<p:sldLayout {{ namespaces }}><p:cSld name="Title and Content">
  {% call render_shape_tree() %}
  {{ render_placeholder(2, "Title", {"type": "title"}) }}
  {{ render_placeholder(3, "Content", {"idx": 1}) }}
  {{ render_placeholder(4, "Slide number", {"type": "sldNum", "idx": 12}) }}
  {% endcall %}
</p:cSld></p:sldLayout>
{% endmacro %}

{% macro render_logo(box, bitmap_key, svg_key) %}
<p:pic {{ namespaces }}>
  <p:nvPicPr><p:cNvPr id="9" name="Logo"/><p:cNvPicPr/><p:nvPr userDrawn="1"/></p:nvPicPr>
  <p:blipFill>
    <a:blip r:embed="{{ bitmap_key }}">
      {% if svg_key %}
      <a:extLst><a:ext uri="{96DAC541-7B7A-43D3-8B79-37D633B846F1}">
        <asvg:svgBlip xmlns:asvg="http://schemas.microsoft.com/office/drawing/2016/SVG/main" r:embed="{{ svg_key }}"/>
      </a:ext></a:extLst>
      {% endif %}
    </a:blip>
    <a:stretch><a:fillRect/></a:stretch>
  </p:blipFill>
  <p:spPr>{{ render_geometry(box) }}</p:spPr>
</p:pic>
{% endmacro %}

{% macro render_theme(colours) %}
<a:theme {{ namespaces }} name="Stagewise"><a:themeElements>
  <a:clrScheme name="Stagewise">
    {% for name, colour in colours.items() %}<a:{{ name }}><a:srgbClr val="{{ colour[1:] | upper }}"/></a:{{ name }}>{% endfor %}
  </a:clrScheme>
  <a:fontScheme name="Stagewise">
    {% for kind in ("majorFont", "minorFont") %}
    <a:{{ kind }}><a:latin typeface="Arial"/><a:ea typeface=""/><a:cs typeface=""/></a:{{ kind }}>
    {% endfor %}
  </a:fontScheme>
  <a:fmtScheme name="Stagewise">
    <a:fillStyleLst>{{ render_fill("phClr") * 3 }}</a:fillStyleLst>
    <a:lnStyleLst>{% for width in (6350, 12700, 19050) %}<a:ln w="{{ width }}">{{ render_fill("phClr") }}</a:ln>{% endfor %}</a:lnStyleLst>
    <a:effectStyleLst>{% for level in range(3) %}<a:effectStyle><a:effectLst/></a:effectStyle>{% endfor %}</a:effectStyleLst>
    <a:bgFillStyleLst>{{ render_fill("phClr") * 3 }}</a:bgFillStyleLst>
  </a:fmtScheme>
</a:themeElements></a:theme>
{% endmacro %}
