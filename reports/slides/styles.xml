{# Fills and fonts. A tint is transparent, so that it suits a light or a dark background. #}
{% macro render_fill(layout, role) %}
{% set colour, opacity = {
  "text": (layout.text_colour, 100),
  "muted": (layout.text_colour, 72),
  "neutral": (layout.text_colour, 30),
  "rule": (layout.text_colour, 16),
  "surface": (layout.text_colour, 6),
  "tint": (layout.accent_colours[0], 70),
  "accent": (layout.accent_colours[0], 100),
}[role] %}
{% set tag = "srgbClr" if colour.startswith("#") else "schemeClr" %}
<a:solidFill><a:{{ tag }} val="{{ colour.lstrip('#') }}">{% if opacity < 100 %}<a:alpha val="{{ 1000 * opacity }}"/>{% endif %}</a:{{ tag }}></a:solidFill>
{% endmacro %}

{% macro render_font(layout, font, tag="rPr") %}
<a:{{ tag }} lang="{{ layout.language }}" sz="{{ layout.to_centipoints(font.size) }}" b="{{ font.is_bold | int }}">{{ render_fill(layout, font.colour) }}<a:latin typeface="+mn-lt"/></a:{{ tag }}>
{% endmacro %}

{% macro render_run(layout, text, font) %}
<a:r>{{ render_font(layout, font) }}<a:t>{{ text }}</a:t></a:r>
{% endmacro %}
