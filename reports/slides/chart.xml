{# A chart part. Its references match the workbook that report/slides/chart_data.py writes. #}
{% from "styles.xml" import render_fill, render_font, render_run %}

{% macro render_numbers(column_index, points, field) %}
{% set column = "BCDEFG"[column_index] %}
<c:numRef>
  <c:f>Sheet1!${{ column }}$2:${{ column }}${{ points | length + 1 }}</c:f>
  <c:numCache>
    <c:formatCode>General</c:formatCode>
    <c:ptCount val="{{ points | length }}"/>
    {% for point in points %}{% if point and (field == "value" or point.has_interval) %}<c:pt idx="{{ loop.index0 }}"><c:v>{{ point[field] }}</c:v></c:pt>{% endif %}{% endfor %}
  </c:numCache>
</c:numRef>
{% endmacro %}

{% macro render_strings(reference, texts) %}
<c:strRef>
  <c:f>Sheet1!{{ reference }}</c:f>
  <c:strCache>
    <c:ptCount val="{{ texts | length }}"/>
    {% for text in texts %}<c:pt idx="{{ loop.index0 }}"><c:v>{{ text }}</c:v></c:pt>{% endfor %}
  </c:strCache>
</c:strRef>
{% endmacro %}

{% macro render_text_properties(layout, font) %}
<c:txPr><a:bodyPr rot="0" vert="horz"/><a:lstStyle/><a:p><a:pPr>{{ render_font(layout, font, "defRPr") }}</a:pPr><a:endParaRPr lang="{{ layout.language }}"/></a:p></c:txPr>
{% endmacro %}

{% macro render_label_flags() %}
<c:showLegendKey val="0"/><c:showVal val="1"/><c:showCatName val="0"/><c:showSerName val="0"/><c:showPercent val="0"/><c:showBubbleSize val="0"/>
{% endmacro %}

{# Each label is text, because a number format would follow the viewer's locale. #}
{% macro render_labels(layout, points, size, is_reference) %}
<c:dLbls>
  {% for point in points %}{% if point %}
  <c:dLbl>
    <c:idx val="{{ loop.index0 }}"/>
    {% if point.offset != (0, 0) %}
    <c:layout><c:manualLayout><c:x val="{{ point.offset[0] }}"/><c:y val="{{ point.offset[1] }}"/></c:manualLayout></c:layout>
    {% endif %}
    <c:tx><c:rich><a:bodyPr wrap="none"/><a:lstStyle/><a:p>
      {{ render_run(layout, point.source.text, layout.create_font(size, "text", not is_reference)) }}
      {% if point.source.note %}{{ render_run(layout, "  " ~ point.source.note, layout.create_font(size, "muted")) }}{% endif %}
    </a:p></c:rich></c:tx>
    <c:dLblPos val="{{ point.position }}"/>
    {{ render_label_flags() }}
  </c:dLbl>
  {% endif %}{% endfor %}
  <c:spPr><a:noFill/><a:ln><a:noFill/></a:ln></c:spPr>
  <c:txPr><a:bodyPr wrap="none"/><a:lstStyle/><a:p><a:pPr>{{ render_font(layout, layout.create_font(size), "defRPr") }}</a:pPr></a:p></c:txPr>
  {{ render_label_flags() }}
  <c:extLst>
    <c:ext uri="{CE6537A1-D6FC-4f65-9D91-7224C49458BB}" xmlns:c15="http://schemas.microsoft.com/office/drawing/2012/chart"><c15:showLeaderLines val="0"/></c:ext>
  </c:extLst>
</c:dLbls>
{% endmacro %}

{% macro render_series(layout, plot, index, name, is_bar) %}
{% set points, count = plot.series[index], plot.series | length %}
{% set has_intervals = points | select | selectattr("has_interval") | list %}
{# An error bar would not show on a bar in the full colour. #}
{% set fill = render_fill(layout, "neutral" if index else "tint" if is_bar and has_intervals else "accent") %}
<c:ser>
  <c:idx val="{{ index }}"/>
  <c:order val="{{ index }}"/>
  <c:tx>{{ render_strings("$" ~ "BC"[index] ~ "$1", [name]) }}</c:tx>
  {% if is_bar %}
  <c:spPr>{{ fill }}</c:spPr>
  <c:invertIfNegative val="0"/>
  {% for point in points %}{% if point and point.source.is_muted %}
  <c:dPt><c:idx val="{{ loop.index0 }}"/><c:invertIfNegative val="0"/><c:bubble3D val="0"/><c:spPr>{{ render_fill(layout, "neutral") }}</c:spPr></c:dPt>
  {% endif %}{% endfor %}
  {% else %}
  <c:spPr><a:ln w="31750" cap="rnd">{{ fill }}<a:round/></a:ln></c:spPr>
  <c:marker><c:symbol val="{{ 'diamond' if index else 'circle' }}"/><c:size val="7"/><c:spPr>{{ fill }}<a:ln><a:noFill/></a:ln></c:spPr></c:marker>
  {% endif %}
  {{ render_labels(layout, points, plot.font.size, index > 0) }}
  {% if has_intervals %}
  <c:errBars>
    {% if not is_bar %}<c:errDir val="y"/>{% endif %}
    <c:errBarType val="both"/>
    <c:errValType val="cust"/>
    <c:noEndCap val="1"/>
    <c:plus>{{ render_numbers(2 * count + index, points, "plus") }}</c:plus>
    <c:minus>{{ render_numbers(count + index, points, "minus") }}</c:minus>
    <c:spPr><a:ln w="19050">{{ render_fill(layout, "text") if is_bar else fill }}</a:ln></c:spPr>
  </c:errBars>
  {% endif %}
  <c:cat>{{ render_strings("$A$2:$A$" ~ (points | length + 1), plot.categories) }}</c:cat>
  <c:val>{{ render_numbers(index, points, "value") }}</c:val>
  {% if not is_bar %}<c:smooth val="0"/>{% endif %}
</c:ser>
{% endmacro %}

{% macro render_chart(layout, plot, names, is_bar) %}
{% set box, area, axis = plot.box, plot.area, plot.axis %}
{% set series %}
<c:varyColors val="0"/>
{% for name in names %}{{ render_series(layout, plot, loop.index0, name, is_bar) }}{% endfor %}
{% endset %}
<c:chartSpace {{ namespaces }}>
  <c:date1904 val="0"/>
  <c:lang val="{{ layout.language }}"/>
  <c:roundedCorners val="0"/>
  <c:chart>
    <c:autoTitleDeleted val="1"/>
    <c:plotArea>
      <c:layout><c:manualLayout>
        <c:layoutTarget val="inner"/>
        <c:xMode val="edge"/>
        <c:yMode val="edge"/>
        <c:x val="{{ ((area.left - box.left) / box.width) | round(4, 'floor') }}"/>
        <c:y val="{{ ((area.top - box.top) / box.height) | round(4, 'floor') }}"/>
        <c:w val="{{ (area.width / box.width) | round(4, 'floor') }}"/>
        <c:h val="{{ (area.height / box.height) | round(4, 'floor') }}"/>
      </c:manualLayout></c:layout>
      {% if is_bar %}
      <c:barChart>
        <c:barDir val="bar"/>
        <c:grouping val="clustered"/>
        {{ series }}
        <c:gapWidth val="{{ 40 if names[1:] else 60 }}"/>
        <c:axId val="1"/><c:axId val="2"/>
      </c:barChart>
      {% else %}
      <c:lineChart>
        <c:grouping val="standard"/>
        {{ series }}
        <c:marker val="1"/>
        <c:axId val="1"/><c:axId val="2"/>
      </c:lineChart>
      {% endif %}
      <c:catAx>
        <c:axId val="1"/>
        <c:scaling><c:orientation val="{{ 'maxMin' if is_bar else 'minMax' }}"/></c:scaling>
        <c:delete val="0"/>
        <c:axPos val="{{ 'l' if is_bar else 'b' }}"/>
        <c:numFmt formatCode="General" sourceLinked="0"/>
        <c:majorTickMark val="none"/>
        <c:minorTickMark val="none"/>
        <c:tickLblPos val="low"/>
        <c:spPr><a:ln w="9525">{{ render_fill(layout, "neutral") }}</a:ln></c:spPr>
        {{ render_text_properties(layout, plot.font) }}
        <c:crossAx val="2"/>
        <c:crosses val="{{ 'autoZero' if is_bar else 'min' }}"/>
        <c:auto val="0"/>
        <c:lblOffset val="50"/>
        <c:tickLblSkip val="1"/>
        <c:noMultiLvlLbl val="1"/>
      </c:catAx>
      <c:valAx>
        <c:axId val="2"/>
        <c:scaling><c:orientation val="minMax"/><c:max val="{{ axis.maximum }}"/><c:min val="{{ axis.minimum }}"/></c:scaling>
        <c:delete val="{{ 0 if axis.step else 1 }}"/>
        <c:axPos val="{{ 't' if is_bar else 'l' }}"/>
        <c:numFmt formatCode="{{ axis.number_format }}" sourceLinked="0"/>
        <c:majorTickMark val="none"/>
        <c:minorTickMark val="none"/>
        <c:tickLblPos val="nextTo"/>
        <c:spPr><a:ln w="9525">{{ render_fill(layout, "neutral") }}</a:ln></c:spPr>
        {{ render_text_properties(layout, layout.create_font(12, "muted")) }}
        <c:crossAx val="1"/>
        <c:crosses val="autoZero"/>
        <c:crossBetween val="between"/>
        {% if axis.step %}<c:majorUnit val="{{ axis.step }}"/>{% endif %}
      </c:valAx>
      <c:spPr><a:noFill/></c:spPr>
    </c:plotArea>
    {% if names[1:] %}
    <c:legend><c:legendPos val="t"/><c:overlay val="0"/>{{ render_text_properties(layout, plot.font) }}</c:legend>
    {% endif %}
    <c:plotVisOnly val="1"/>
    <c:dispBlanksAs val="gap"/>
  </c:chart>
  <c:spPr><a:noFill/><a:ln><a:noFill/></a:ln></c:spPr>
</c:chartSpace>
{% endmacro %}
