"""The parser of formulas. `formula_evaluation` interprets the syntax tree, which is never compiled.

This module imports no numpy, since the rule files load it on every run.
"""

import ast
import itertools
import re

FUNCTION_NAMES = ("log", "log10", "sqrt", "abs")
MISSING_FUNCTION = "is_missing"
_ARITHMETIC_OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow)
_ORDER_OPERATORS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_NOT_IN = ast.NotIn  # codespell:ignore
_MAX_LENGTH = 500
# Quoted text, a name in backticks, or a character that Python would parse differently.
_SPECIAL_TOKEN = re.compile(r""""[^"]*"|'[^']*'|`[^`]+`|[\^\n]""")
_SYNTAX_HINTS = {
    r"(?<![<>=!])=(?!=)|<>": "Compare with == or !=.",
    r"\b(AND|OR|NOT|IN)\b|&&|\|\|": "Write and, or, not and in as lower-case words.",
}

type Constant = float | str


class Formula:
    """An expression over the operands `names`. Unsupported syntax raises ValueError.

    An indicator's formula is arithmetic. A variable's has `allow_conditions`, which adds
    comparisons, logic and text. In `root`, each comparison has one operator, and an equality with
    constants is an `in` or `not in`. `constants` maps each name to the constants of those tests.
    """

    def __init__(self, text: str, allow_conditions: bool = False) -> None:
        if len(text) > _MAX_LENGTH:
            raise ValueError(f"is longer than the limit of {_MAX_LENGTH} characters. Split it.")
        self._allow_conditions = allow_conditions
        self.constants: dict[str, list[Constant]] = {}
        self.root = self._normalize_node(self._parse_text(text))
        self.names = tuple(self.constants)
        if not self.names:
            noun = "column" if allow_conditions else "indicator"
            raise ValueError(f"'{text}' uses no {noun}. Name at least one.")

    def _parse_text(self, text: str) -> ast.expr:
        quoted_names: dict[str, str] = {}

        def translate_token(match: re.Match[str]) -> str:
            if (token := match[0])[0] == "`":
                placeholder = f"_quoted_name_{len(quoted_names)}_"
                quoted_names[placeholder] = token[1:-1]
                return f" {placeholder} "
            return {"^": "**", "\n": " "}.get(token) or repr(token[1:-1])

        try:
            root = ast.parse(_SPECIAL_TOKEN.sub(translate_token, text).strip(), mode="eval").body
        except SyntaxError:
            raise ValueError(self._format_syntax_error(text)) from None
        for node in ast.walk(root):
            if isinstance(node, ast.Name):
                node.id = quoted_names.get(node.id, node.id)
        return root

    def _format_syntax_error(self, text: str) -> str:
        if not self._allow_conditions:
            return f"'{text}' is not arithmetic. Check its brackets and signs."
        code = _SPECIAL_TOKEN.sub(" ", text)
        hint = " ".join(hint for pattern, hint in _SYNTAX_HINTS.items() if re.search(pattern, code))
        default = "Check its brackets. Put text in quotes, and a name with spaces in backticks."
        return f"'{text}' is not a formula. {hint or default}"

    def _normalize_node(self, node: ast.expr) -> ast.expr:
        """Return `node` in the form that `root` has, and register its names."""
        normalize, has_logic = self._normalize_node, self._allow_conditions
        functions = (*FUNCTION_NAMES, *[MISSING_FUNCTION] * has_logic)
        match node:
            case ast.Name(id=name):
                self.constants.setdefault(name, [])
                return node
            case ast.Constant() if isinstance(number := _parse_constant(node), float):
                return ast.Constant(number)
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                return ast.UnaryOp(sign, normalize(operand))
            case ast.BinOp(left=left, op=op, right=right) if isinstance(op, _ARITHMETIC_OPERATORS):
                return ast.BinOp(normalize(left), op, normalize(right))
            case ast.Call(func=ast.Name(id=name), args=[operand], keywords=[]) if name in functions:
                return ast.Call(node.func, [normalize(operand)], [])
            case ast.UnaryOp(op=ast.Not(), operand=operand) if has_logic:
                return ast.UnaryOp(ast.Not(), normalize(operand))
            case ast.BoolOp(values=operands) if has_logic:
                for operand in operands:
                    if _parse_constant(operand) is not None:
                        raise ValueError(
                            f"`{ast.unparse(node)}` has a constant as a condition. To compare with "
                            "several values, write `NAME in [1, 2]`."
                        )
                return ast.BoolOp(node.op, list(map(normalize, operands)))
            case ast.Compare(left=left, ops=operators, comparators=others) if has_logic:
                pairs = zip(operators, itertools.pairwise([left, *others]), strict=True)
                return ast.BoolOp(ast.And(), [self._normalize_test(o, *pair) for o, pair in pairs])
        raise ValueError(self._format_unsupported(node))

    def _normalize_test(self, operator: ast.cmpop, left: ast.expr, right: ast.expr) -> ast.expr:
        is_equality = isinstance(operator, ast.Eq | ast.NotEq)
        if is_equality and _parse_constant(left) is not None:
            left, right = right, left
        if is_equality and isinstance(left, ast.Name) and _parse_constant(right) is not None:
            operator = ast.In() if isinstance(operator, ast.Eq) else _NOT_IN()
            right = ast.List([right])
        test = ast.Compare(left, [operator], [right])
        if isinstance(operator, (ast.Eq, ast.NotEq, *_ORDER_OPERATORS)):
            left, right = map(self._normalize_node, (left, right))
            return ast.Compare(left, [operator], [right])
        if not isinstance(operator, ast.In | _NOT_IN):
            raise ValueError(self._format_unsupported(test))
        items = right.elts if isinstance(right, ast.List | ast.Tuple | ast.Set) else []
        constants = [value for item in items if (value := _parse_constant(item)) is not None]
        if not constants or len(constants) < len(items):
            raise ValueError(
                f"`{ast.unparse(test)}` needs a list of numbers or quoted texts, such as [1, 2]."
            )
        left = self._normalize_node(left)
        if isinstance(left, ast.Name):
            self.constants[left.id] += constants
        elif any(isinstance(constant, str) for constant in constants):
            raise ValueError(f"`{ast.unparse(test)}` compares a number with text. Name a column.")
        return ast.Compare(left, [operator], [ast.List(list(map(ast.Constant, constants)))])

    def _format_unsupported(self, node: ast.expr) -> str:
        functions = ", ".join(FUNCTION_NAMES)
        if not self._allow_conditions:
            hint = f"Use indicators, numbers, + - * / **, brackets, and {functions}."
        elif isinstance(node, ast.Attribute):
            hint = "Put a name that has a dot in backticks."
        elif isinstance(node, ast.Constant):
            hint = "Put text in quotes, and compare it with a column by ==, != or in."
        else:
            hint = (
                "Use columns, numbers, + - * / **, brackets, == != < <= > >=, in, and, or, not, "
                f"{functions} and {MISSING_FUNCTION}."
            )
        return f"`{ast.unparse(node)}` is not allowed. {hint}"


def _parse_constant(node: ast.expr) -> Constant | None:
    """Return the text or signed number that `node` is, or None."""
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.Constant(value=value) if type(value) in (int, float):
            # Unlike `float(value)`, this does not overflow.
            return float(repr(value))
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant() as operand):
            number = _parse_constant(operand)
            return -number if isinstance(number, float) else None
    return None
