{# The shapes of a slide. Each macro's first arguments are the slide's layout and the shape's id. #}
{% from "styles.xml" import render_fill, render_font, render_run %}

{% macro render_extent(layout, box) %}
<a:off x="{{ layout.to_emu(box.left) | int }}" y="{{ layout.to_emu(box.top) | int }}"/>
<a:ext cx="{{ layout.to_emu(box.width) | int }}" cy="{{ layout.to_emu(box.height) | int }}"/>
{% endmacro %}

{% macro render_spacing(layout, space_before=0) %}
<a:lnSpc><a:spcPct val="100000"/></a:lnSpc>
<a:spcBef><a:spcPts val="{{ layout.to_centipoints(space_before) }}"/></a:spcBef>
<a:spcAft><a:spcPts val="0"/></a:spcAft>
{% endmacro %}

{% macro render_paragraph(layout, paragraph, alignment="l") %}
<a:p>
  <a:pPr algn="{{ alignment }}">{{ render_spacing(layout, paragraph.space_before) }}</a:pPr>
  {% if paragraph.text %}
  {{ render_run(layout, paragraph.text.replace("\n", " "), paragraph.font) }}
  {% else %}
  {{ render_font(layout, paragraph.font, "endParaRPr") }}
  {% endif %}
</a:p>
{% endmacro %}

{% macro render_free_shape(layout, id, name, box, padding=0, anchor="t") %}
{% set inset = layout.to_emu(padding) | int %}
<p:sp {{ namespaces }}>
  <p:nvSpPr><p:cNvPr id="{{ id }}" name="{{ name }}"/><p:cNvSpPr txBox="1"/><p:nvPr/></p:nvSpPr>
  <p:spPr>
    <a:xfrm>{{ render_extent(layout, box) }}</a:xfrm>
    <a:prstGeom prst="rect"><a:avLst/></a:prstGeom>
    {% if padding %}{{ render_fill(layout, "surface") }}{% else %}<a:noFill/>{% endif %}
  </p:spPr>
  <p:txBody>
    <a:bodyPr wrap="square" lIns="{{ inset }}" tIns="{{ inset }}" rIns="{{ inset }}" bIns="{{ inset }}" anchor="{{ anchor }}"><a:noAutofit/></a:bodyPr>
    <a:lstStyle/>
    {{ caller() }}
  </p:txBody>
</p:sp>
{% endmacro %}

{% macro render_inheriting_shape(id, name, attributes) %}
<p:sp {{ namespaces }}>
  <p:nvSpPr>
    <p:cNvPr id="{{ id }}" name="{{ name }}"/>
    <p:cNvSpPr><a:spLocks noGrp="1"/></p:cNvSpPr>
    <p:nvPr><p:ph{% for key in ("type", "sz", "idx") if key in attributes %} {{ key }}="{{ attributes[key] }}"{% endfor %}/></p:nvPr>
  </p:nvSpPr>
  <p:spPr/>
  <p:txBody><a:bodyPr wrap="square"><a:noAutofit/></a:bodyPr><a:lstStyle/>{{ caller() }}</p:txBody>
</p:sp>
{% endmacro %}

{% macro render_text_box(layout, id, name, box, paragraphs, padding) %}
{% call render_free_shape(layout, id, name, box, padding, "ctr" if padding else "t") %}
{% for paragraph in paragraphs %}{{ render_paragraph(layout, paragraph) }}{% endfor %}
{% endcall %}
{% endmacro %}

{% macro render_placeholder(layout, id, name, attributes, paragraph, is_resized) %}
{% call render_inheriting_shape(id, name, attributes) %}
<a:p>
  <a:pPr marL="0" indent="0">{{ render_spacing(layout) }}<a:buNone/></a:pPr>
  <a:r>
    <a:rPr lang="{{ layout.language }}"{% if is_resized %} sz="{{ layout.to_centipoints(paragraph.font.size) }}"{% endif %}/>
    <a:t>{{ paragraph.text.replace("\n", " ") }}</a:t>
  </a:r>
</a:p>
{% endcall %}
{% endmacro %}

{% macro render_number_field(number) %}
<a:fld id="{B6F15528-21DE-4FAA-801E-634DDDAF4B2B}" type="slidenum">{{ caller() }}<a:t>{{ number }}</a:t></a:fld>
{% endmacro %}

{% macro render_number(layout, id, attributes, number) %}
{% call render_inheriting_shape(id, "Slide number", attributes) %}
<a:p>{% call render_number_field(number) %}<a:rPr lang="{{ layout.language }}"/>{% endcall %}</a:p>
{% endcall %}
{% endmacro %}

{% macro render_number_box(layout, id, box, number, font) %}
{% call render_free_shape(layout, id, "Slide number", box, anchor="b") %}
<a:p><a:pPr algn="r"/>{% call render_number_field(number) %}{{ render_font(layout, font) }}{% endcall %}</a:p>
{% endcall %}
{% endmacro %}

{% macro render_notes(layout, id, texts) %}
{% call render_inheriting_shape(id, "Notes", {"type": "body", "idx": 1}) %}
{% for text in texts %}
<a:p><a:r><a:rPr lang="{{ layout.language }}"/><a:t>{{ text.replace("\n", " ") }}</a:t></a:r></a:p>
{% endfor %}
{% endcall %}
{% endmacro %}

{# `heights` maps the index of each row that is shown to its height. Row 0 has the headings. #}
{% macro render_table(layout, id, alt_text, box, columns, heights, x_padding, y_padding) %}
{% set x_margin, y_margin = layout.to_emu(x_padding) | int, layout.to_emu(y_padding) | int %}
<p:graphicFrame {{ namespaces }}>
  <p:nvGraphicFramePr>
    <p:cNvPr id="{{ id }}" name="Table" descr="{{ alt_text }}"/>
    <p:cNvGraphicFramePr><a:graphicFrameLocks noGrp="1"/></p:cNvGraphicFramePr>
    <p:nvPr/>
  </p:nvGraphicFramePr>
  <p:xfrm>{{ render_extent(layout, box) }}</p:xfrm>
  <a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/table"><a:tbl>
    <a:tblPr firstRow="1"/>
    <a:tblGrid>{% for column in columns %}<a:gridCol w="{{ layout.to_emu(column.width + 2 * x_padding) | int }}"/>{% endfor %}</a:tblGrid>
    {% for index, height in heights.items() %}
    <a:tr h="{{ layout.to_emu(height) | int }}">
      {% for column in columns %}
      <a:tc>
        <a:txBody><a:bodyPr/><a:lstStyle/>{{ render_paragraph(layout, column.cells[index], "r" if column.is_numeric else "l") }}</a:txBody>
        <a:tcPr marL="{{ x_margin }}" marR="{{ x_margin }}" marT="{{ y_margin }}" marB="{{ y_margin }}" anchor="{{ 'ctr' if index else 'b' }}">
          <a:lnL w="0"><a:noFill/></a:lnL>
          <a:lnR w="0"><a:noFill/></a:lnR>
          <a:lnB w="{{ 6350 if index else 19050 }}">{{ render_fill(layout, "rule" if index else "accent") }}</a:lnB>
          <a:noFill/>
        </a:tcPr>
      </a:tc>
      {% endfor %}
    </a:tr>
    {% endfor %}
  </a:tbl></a:graphicData></a:graphic>
</p:graphicFrame>
{% endmacro %}

{% macro render_notes_master_list(key) %}
<p:notesMasterIdLst {{ namespaces }}><p:notesMasterId r:id="{{ key }}"/></p:notesMasterIdLst>
{% endmacro %}
