"""Expressions over a sweep's table. They use Python syntax, but are interpreted without `eval`."""

import ast
import contextlib
import functools
import operator
import re
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from trilife.errors import InputError
from trilife.resolver import Node, find_nearest_name
from trilife.sweep.measures import MEASURES, Measure

MAX_EXPRESSION_LENGTH = 2000
MIN_EXCESS = 1e-9
EVALUATION_ERRORS = (TypeError, ValueError, ArithmeticError, RecursionError)
NUMBER_WITH_UNIT = re.compile(r"\b\d+ ?([KMG]i?B|[MG]Hz|[mun]s|mm2|W)\b", re.IGNORECASE)

OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: lambda base, exponent: base.astype(float) ** exponent,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.And: operator.and_,
    ast.Or: operator.or_,
}

# Maps each element-wise function to its argument count and implementation.
FUNCTIONS: dict[str, tuple[int, Callable[..., Any]]] = {
    "abs": (1, np.abs),
    "sqrt": (1, np.sqrt),
    "log2": (1, np.log2),
    "floor": (1, np.floor),
    "ceil": (1, np.ceil),
    "min": (2, np.minimum),
    "max": (2, np.maximum),
    "near": (3, lambda value, target, tolerance: (value - target).abs() <= tolerance * target.abs()),
}

# Group functions. Each receives the values of the rows that differ only along the specified axes.
GROUP_FUNCTIONS: dict[str, Callable[[pd.Series], Any]] = {
    "first": lambda values: values.iloc[0],
    "last": lambda values: values.iloc[-1],
    "previous": lambda values: values.shift(fill_value=values.iloc[0]),
    "lowest": lambda values: values.min(),
    "highest": lambda values: values.max(),
    "sum": lambda values: values.sum(skipna=False),
    "mean": lambda values: values.mean(skipna=False),
    "geomean": lambda values: np.exp(np.log(values).mean(skipna=False)),
}

OPERATION_NODES = (
    ast.BinOp,
    ast.UnaryOp,
    ast.BoolOp,
    ast.Compare,
    ast.IfExp,
    ast.Subscript,
    ast.Tuple,
    ast.Call,
)
OPERAND_NODES = (ast.Name, ast.Attribute, ast.Constant, ast.Load, ast.Not, ast.keyword)


def get_dotted_name(node: ast.AST) -> str:
    """Returns the dotted name that `node` represents, or an empty string if it is not a name."""
    if isinstance(node, ast.Attribute):
        return (prefix := get_dotted_name(node.value)) and f"{prefix}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def find_names(node: ast.AST) -> set[str]:
    """Returns the columns, axes and parameters that `node` reads."""
    if name := get_dotted_name(node):
        return set() if name.lower() in ("true", "false") else {name}
    children = node.args if isinstance(node, ast.Call) else ast.iter_child_nodes(node)
    return {name for child in children for name in find_names(child)}


def compare_columns(comparison: ast.cmpop, left: pd.Series, right: pd.Series) -> pd.Series:
    """Compares element-wise. Text compared with a number, such as the case name "1.10", is parsed as one."""
    if pd.api.types.is_numeric_dtype(left) != pd.api.types.is_numeric_dtype(right):
        numeric_columns = [pd.to_numeric(column, errors="coerce") for column in (left, right)]
        if all(column.notna().any() for column in numeric_columns):
            left, right = numeric_columns
    return OPERATORS[type(comparison)](left, right)


def to_boolean(values: pd.Series) -> pd.Series:
    return values.fillna(False).astype(bool)


class Scope:
    """The evaluation context of expressions. `lookup` returns a column that `frame` lacks, or None."""

    def __init__(self, frame: pd.DataFrame, axes: list[str], lookup: Callable[[str], Any] = lambda _: None):
        self.frame, self.axes, self.lookup = frame, axes, lookup
        self.measured: dict[Measure, pd.Series] = {}
        # Further names that an error message may suggest for an unknown name.
        self.suggested_names: list[str] = []

    def make_column(self, value: Any) -> pd.Series:
        return pd.Series(value, index=self.frame.index)

    def get_group_ids(self, varying_axes: list[str]) -> pd.Series:
        """Returns a group ID per row. Rows that differ only in `varying_axes` have the same ID."""
        fixed_axes = [self.frame[axis].map(repr) for axis in self.axes if axis not in varying_axes]
        return self.frame.groupby(fixed_axes).ngroup() if fixed_axes else self.make_column(0)


class Expression:
    def __init__(self, source: Node):
        self.source = source
        self.text = " ".join(source.as_text().split())
        if len(self.text) > MAX_EXPRESSION_LENGTH:
            source.fail(f"the expression exceeds the limit of {MAX_EXPRESSION_LENGTH} characters")
        try:
            self._tree = ast.parse(self.text, mode="eval").body
        except (SyntaxError, RecursionError, MemoryError) as error:
            hint = "; numbers have no units here, and sizes are in bytes"
            message = getattr(error, "msg", "the expression is nested too deeply")
            self._fail(message + hint * bool(NUMBER_WITH_UNIT.search(self.text)))
        self.measures: set[Measure] = set()
        for node in ast.walk(self._tree):
            if not isinstance(node, OPERATION_NODES + OPERAND_NODES) and type(node) not in OPERATORS:
                hint = "; use ** for exponentiation" if isinstance(node, ast.BitXor) else ""
                self._fail(f"the syntax '{type(node).__name__}' is not supported{hint}")
            if isinstance(node, ast.Call):
                self._check_call(node)
        try:
            self.names = find_names(self._tree)
        except RecursionError:
            self._fail("the expression is nested too deeply")

    def _fail(self, message: str) -> NoReturn:
        self.source.fail(f"in '{self.text[:80]}': {message}")

    def _check_call(self, call: ast.Call) -> None:
        name, argument_count = get_dotted_name(call.func), len(call.args)
        if name not in (known_names := [*FUNCTIONS, *GROUP_FUNCTIONS, *MEASURES]):
            self._fail(f"unknown function '{name}'; the nearest is '{find_nearest_name(name, known_names)}'")
        expected_count = (FUNCTIONS.get(name) or MEASURES.get(name) or (max(argument_count, 1),))[0]
        if argument_count != expected_count or call.keywords:
            self._fail(f"'{name}' takes {expected_count} positional argument{'s' * (expected_count > 1)}")
        if name in MEASURES:
            if not all(
                isinstance(argument, ast.Constant) and isinstance(argument.value, str)
                for argument in call.args
            ):
                self._fail(f"'{name}' requires string literals as arguments")
            self.measures.add(self._parse_measure(call))

    @staticmethod
    def _parse_measure(call: ast.Call) -> Measure:
        return (get_dotted_name(call.func), *map(ast.literal_eval, call.args))

    def __call__(self, scope: Scope) -> pd.Series:
        try:
            with np.errstate(all="ignore"):
                return self._evaluate(self._tree, scope)
        except EVALUATION_ERRORS as error:
            self._fail(str(error))

    def compute_excess(self, scope: Scope) -> float:
        """Returns a number that is positive if this condition fails in any row, and otherwise at most 0.

        For an inequality, its magnitude is the relative difference of the sides in the worst row. For any
        other condition, it is 1.
        """
        holds = self(scope)
        if not pd.api.types.is_bool_dtype(holds.dropna().infer_objects()):
            self._fail("a constraint must be a Boolean expression, such as a comparison")
        magnitudes = scope.make_column(1.0)
        match self._tree:
            case ast.Compare(left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()], [right]):
                with np.errstate(all="ignore"):
                    first, second = (
                        pd.to_numeric(self._evaluate(side, scope), errors="coerce").astype(float)
                        for side in (left, right)
                    )
                magnitudes = ((first - second).abs() / np.maximum(first.abs(), second.abs())).fillna(1)
        return float(magnitudes.clip(lower=MIN_EXCESS).mask(to_boolean(holds), -magnitudes).max())

    def is_upper_limit_of(self, name: str) -> bool:
        """Returns True if this is a condition such as `name <= 10`."""
        match self._tree:
            case ast.Compare(left, [ast.Lt() | ast.LtE()], [right]):
                return get_dotted_name(left) == name and not find_names(right) and not self.measures
        return False

    def require_single_design(self) -> None:
        """Raises InputError if a subscript or a group function reads along an axis other than `scene`."""
        for node in ast.walk(self._tree):
            match node:
                case ast.Subscript(slice=selector):
                    tests = selector.elts if isinstance(selector, ast.Tuple) else [selector]
                    axes = [test.left if isinstance(test, ast.Compare) else test for test in tests]
                case ast.Call() if get_dotted_name(node.func) in GROUP_FUNCTIONS:
                    axes = node.args[1:]
                case _:
                    continue
            if set(map(get_dotted_name, axes)) != {"scene"}:
                self._fail(
                    f"'{ast.unparse(node)}' reads other designs, which a search's goals and constraints "
                    "cannot do; only the axis 'scene' is allowed, as in mean(cycles, scene)"
                )

    def match_subscripts(self, scope: Scope) -> list[pd.Series]:
        """Returns a mask of the matching rows for each subscript that `scope` suffices to evaluate."""
        masks = []
        for node in ast.walk(self._tree):
            if isinstance(node, ast.Subscript):
                # An invalid subscript is reported when the complete expression is evaluated.
                with contextlib.suppress(InputError, *EVALUATION_ERRORS), np.errstate(all="ignore"):
                    masks.append(self._match_selector(node.slice, scope)[0])
        return masks

    def _evaluate(self, node: ast.AST, scope: Scope) -> pd.Series:
        def evaluate(operand: ast.AST) -> pd.Series:
            return self._evaluate(operand, scope)

        def evaluate_number(operand: ast.AST) -> pd.Series:
            return evaluate(operand).astype(float)

        match node:
            case ast.Constant(value=int() | float() | str() as value):
                return scope.make_column(value)
            case ast.UnaryOp(op=ast.Not()):
                return ~to_boolean(evaluate(node.operand))
            case ast.UnaryOp():
                return OPERATORS[type(node.op)](evaluate_number(node.operand))
            case ast.BinOp():
                return OPERATORS[type(node.op)](evaluate_number(node.left), evaluate_number(node.right))
            case ast.BoolOp():
                return functools.reduce(
                    OPERATORS[type(node.op)], (to_boolean(evaluate(value)) for value in node.values)
                )
            case ast.Compare():
                operands = [evaluate(column) for column in (node.left, *node.comparators)]
                results = (compare_columns(op, *operands[i : i + 2]) for i, op in enumerate(node.ops))
                return functools.reduce(operator.and_, [*results, *(column.notna() for column in operands)])
            case ast.IfExp():
                return evaluate(node.body).where(to_boolean(evaluate(node.test)), evaluate(node.orelse))
            case ast.Subscript():
                return self._evaluate_subscript(evaluate(node.value), node.slice, scope)
            case ast.Call() if get_dotted_name(node.func) in MEASURES:
                return self._look_up_measure(self._parse_measure(node), scope)
            case ast.Call() if get_dotted_name(node.func) in FUNCTIONS:
                return FUNCTIONS[get_dotted_name(node.func)][1](*map(evaluate_number, node.args))
            case ast.Call():
                varying_axes = [self._get_axis_name(axis, scope) for axis in node.args[1:]] or scope.axes
                return (
                    evaluate(node.args[0])
                    .groupby(scope.get_group_ids(varying_axes))
                    .transform(GROUP_FUNCTIONS[get_dotted_name(node.func)])
                )
        return self._look_up_name(
            get_dotted_name(node) or self._fail(f"'{ast.unparse(node)}' is not a valid operand"), scope
        )

    def _look_up_name(self, name: str, scope: Scope) -> pd.Series:
        if name in scope.frame:
            return scope.frame[name]
        if name.lower() in ("true", "false"):
            return scope.make_column(name.lower() == "true")
        if (values := scope.lookup(name)) is None:
            known_names = {*scope.frame, *scope.suggested_names} - {name}
            # A word such as `area` is far from `estimated_area_mm2` by edit distance.
            longer_names = {item for item in known_names if "." not in item and name in item.split("_")}
            suggestion = find_nearest_name(name, longer_names or known_names)
            self._fail(f"unknown column or parameter '{name}'; the nearest is '{suggestion}'")
        return scope.make_column(values)

    def _look_up_measure(self, measure: Measure, scope: Scope) -> pd.Series:
        if measure not in scope.measured or scope.measured[measure].isna().all():
            self._fail(f"{measure[0]} has no value for {', '.join(map(repr, measure[1:]))} at any point")
        return scope.measured[measure]

    def _get_axis_name(self, node: ast.AST, scope: Scope) -> str:
        if get_dotted_name(node) not in scope.axes:
            self._fail(f"'{ast.unparse(node)}' is not one of the axes {', '.join(scope.axes)}")
        return get_dotted_name(node)

    def _match_selector(self, selector: ast.expr, scope: Scope) -> tuple[pd.Series, list[str]]:
        """Returns a mask of the rows that `selector` matches, and the axes that it compares."""
        selected, varying_axes = scope.make_column(True), []
        for test in selector.elts if isinstance(selector, ast.Tuple) else [selector]:
            if not isinstance(test, ast.Compare):
                self._fail("a subscript must compare axes, as in cycles[gpcs == 1]")
            varying_axes.append(self._get_axis_name(test.left, scope))
            selected &= self._evaluate(test, scope)
        return selected, varying_axes

    def _evaluate_subscript(self, values: pd.Series, selector: ast.expr, scope: Scope) -> pd.Series:
        """Evaluates `values[selector]`: each row gets the value of the row in its group that `selector`
        matches.
        """
        selected, varying_axes = self._match_selector(selector, scope)
        groups = scope.get_group_ids(varying_axes)
        if not selected.any() or groups[selected].duplicated().any():
            self._fail(f"[{ast.unparse(selector)}] matches {'several rows' if selected.any() else 'no row'}")
        return groups.map(dict(zip(groups[selected], values[selected], strict=True)))
