"""The tables that record how the inputs were read, filtered, coded and joined."""

from stagewise.schemas.columns import LEVEL, VARIABLE
from stagewise.schemas.table import (
    Flag,
    Integer,
    NameList,
    Number,
    OutcomeTableSchema,
    Proportion,
    TableSchema,
    Text,
)
from stagewise.schemas.values import NoticeTopic, Route

_INDICATOR = Text("indicator", "An indicator's name in the study file")
_ROUTE = Text(
    "route",
    "[How the region got the value](data-sources.md#how-a-region-gets-its-value)",
    values=Route,
)

SAMPLE = OutcomeTableSchema(
    "sample",
    "Who was left out, and why",
    Text("step", "`read`, then each reason for exclusion that applied, then `modelled`"),
    Integer("respondents", "The number read, excluded or modelled", unit="respondents"),
)
WEIGHTS = TableSchema(
    "weights",
    "How the wave is weighted, and at what cost in precision",
    Text("method", "Where the weights come from", values=("none", "supplied", "raked")),
    Integer("base", "The respondents who pass the filters", unit="respondents"),
    Number("effective_base", "Kish's effective sample size", unit="respondents"),
    Proportion("efficiency", "`effective_base` over `base`"),
    Number("max_ratio", "The largest weight over the mean weight", unit="ratio"),
    Integer("trimmed", "The number of raked weights at `max_weight_ratio`", unit="respondents"),
    Integer("replicates", "The number of replicate weights"),
    note="The figures are those before any scaling of countries to their populations.",
)
REGIONS = TableSchema(
    "regions",
    "Each indicator's value in each region, and how it was reached",
    Text("region", "The region as the survey file gives it"),
    _INDICATOR,
    Number("value", "The value that the region's respondents got", unit="the indicator's own"),
    Integer("year", "The year of the oldest published figure in `value`", dtype="Int64"),
    _ROUTE,
    Text("detail", "The regions or formula terms that `value` was derived from"),
    Text("flags", "The publisher's flags on the figures in `value`"),
    Text("code", "The NUTS code that `region` was matched to; empty if none"),
    Text("name", "The region's name"),
    Text("level", "The level that `value` was discretized to"),
    Integer("respondents", "The region's sample size", unit="respondents", analyst_only=True),
)
ROUTES = TableSchema(
    "routes",
    "Regions and respondents by the route of each indicator's value",
    _INDICATOR,
    _ROUTE,
    Flag("earlier_year", "Whether the value is older than the wave's year"),
    Integer("regions", "The number of regions that got the value this way"),
    Integer("respondents", "Their sample size", unit="respondents"),
    Proportion("share", "Their unweighted share of the sample"),
)
VARIABLES = TableSchema(
    "variables",
    "How each variable was coded",
    VARIABLE,
    LEVEL,
    Flag("ordered", "Whether the levels form an ordinal scale"),
    Flag("rating", "Whether the variable is a rating item, as in `ratings`"),
    Flag("composition", "Whether the variable may define the cells of `decomposition`"),
    Text("group", "The variable's group in the study file, if any"),
    Text("indicator", "The indicator that the variable comes from, if any"),
    Text("scope", "What has a value of its own", values=("respondent", "region", "country")),
    Text("column", "The survey column or the formula that the variable comes from, if any"),
    Text(
        "coding",
        "How raw values became levels",
        values=("levels", "cuts", "clusters", "quantiles", "as is"),
    ),
    NameList("values", "The raw values that the level holds"),
    Number("low", "The level's lower cut point, inclusive", unit="the raw value's"),
    Number("high", "The level's upper cut point, exclusive", unit="the raw value's"),
    disclosure_columns=[Text("model_level", "`level` with any rare level that is pooled into it")],
)
SOURCES = TableSchema(
    "sources",
    "Every input file",
    Text("input", "`survey`, `crosswalks` or an indicator's name"),
    Text("kind", "The kind of input", values=("survey", "indicator", "crosswalks")),
    Text("file", "The file's name"),
    Text("source", "The citation"),
    Text("sha256", "The file's checksum"),
    Integer("bytes", "The file's size", dtype="Int64", unit="bytes"),
    Text("series", "The series that was selected from the file"),
    Text("years", "The range of years of the figures that the wave used"),
    Text("flags", "The publisher's flags on those figures, each with its count"),
    Text("formula", "The formula of a derived indicator"),
)
NOTICES = TableSchema(
    "notices",
    "What was noticed while reading the data",
    Text(
        "kind",
        "The category, such as `coverage`, `unknown_region` or `reversed_scale`",
        analyst_only=True,
    ),
    Text("variable", "The variable concerned, if any", analyst_only=True),
    Text("message", "The notice, which may quote raw values", analyst_only=True),
    Flag("prominent", "Whether it is shown at the top of the report"),
    Text(
        "topic",
        "Which sentence the report has for it; empty if it only concerns the analyst",
        values=(*NoticeTopic, ""),
    ),
    NameList("variables", "The variables or question sets that the sentence names"),
    NameList("countries", "The codes of the countries that the sentence names"),
    Integer("respondents", "The number affected; 0 if not counted", unit="respondents"),
    Proportion("share", "Their unweighted share of the sample"),
)
