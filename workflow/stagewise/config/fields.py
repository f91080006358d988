"""The field types and the base model of the study file's schema."""

from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)


def _coerce_list(value: object) -> object:
    if value is None:
        return []
    return value if isinstance(value, list | tuple) else [value]


def _coerce_levels(value: object) -> object:
    return {str(level): [level] for level in value} if isinstance(value, list) else value


def _coerce_integer(value: object) -> object:
    return int(value) if isinstance(value, str) and value.isdecimal() else value


def _resolve_path(path: Path, info: ValidationInfo) -> Path:
    if not info.context:
        return path
    # A study file written on Windows must also load on other platforms.
    portable = Path(str(path).replace("\\", "/")).expanduser()
    return Path(info.context["directory"], portable).resolve()


def _parse_language(value: object, info: ValidationInfo) -> str | Path:
    text, codes = str(value).strip(), get_args(BundledLanguage)
    if text.lower() in codes:
        return text.lower()
    if Path(text).suffix.lower() != ".po":
        raise ValueError(
            f"'{text}' is not a bundled language. Use {', '.join(codes)}, or a .po file's path"
        )
    return _resolve_path(Path(text), info)


BundledLanguage = Literal["en", "de", "fr", "es", "it"]
LanguageSetting = Annotated[
    str | Path, PlainValidator(_parse_language, json_schema_input_type=BundledLanguage | Path)
]
Text = Annotated[str, WithJsonSchema({"type": ["string", "number", "boolean"]})]
Texts = Annotated[
    tuple[Text, ...], BeforeValidator(_coerce_list, json_schema_input_type=list[Text] | Text)
]
Levels = Annotated[
    dict[str, Texts],
    BeforeValidator(_coerce_levels, json_schema_input_type=dict[str, Texts] | list[Text]),
]
Recode = dict[str, Text | None]
StudyPath = Annotated[Path, AfterValidator(_resolve_path)]
StudyPaths = Annotated[
    tuple[StudyPath, ...], BeforeValidator(_coerce_list, json_schema_input_type=list[str] | str)
]
Year = Annotated[int, Field(ge=1900, le=2200)]
Edition = Annotated[
    Literal[2003, 2006, 2010, 2013, 2016, 2021, 2024, 2027], BeforeValidator(_coerce_integer)
]


class ConfigSection(BaseModel):
    """A block of the study file. It is immutable, and rejects unknown keys."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        serialize_by_alias=True,
        use_attribute_docstrings=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _drop_null_keys(cls, data: Any) -> Any:
        """Apply the default to a null key, such as a block whose lines are commented out."""
        if not isinstance(data, dict):
            return {} if data is None else data
        fields = cls.model_fields.items()
        defaulted = {field.alias or name for name, field in fields if field.default is not None}
        return {key: item for key, item in data.items() if item is not None or key not in defaulted}
