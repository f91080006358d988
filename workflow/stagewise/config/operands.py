"""Resolution of the names in a variable's formula to the study's variables."""

from collections.abc import Mapping

from stagewise.config.variables import VariableSpec


def find_operand_variables(
    variables: Mapping[str, VariableSpec], owner: str, operand: str
) -> list[str]:
    """Return the variables that `operand` stands for in the formula of the variable `owner`.

    That is the question of this name, or else those that have it as `from`, ignoring case. If
    there is none, `operand` is a column that no variable declares.
    """
    questions = {n: spec for n, spec in variables.items() if n != owner and not spec.indicator}
    if operand in questions:
        return [operand]
    key = operand.casefold()
    return [name for name in questions if name.casefold() == key] or [
        name for name, spec in questions.items() if (spec.column or "").casefold() == key
    ]


def list_column_operands(variables: Mapping[str, VariableSpec], owner: str) -> list[str]:
    """Return the names in the formula of the variable `owner` that stand for no variable."""
    formula = variables[owner].parse_formula()
    names = formula.names if formula else ()
    return [name for name in names if not find_operand_variables(variables, owner, name)]
