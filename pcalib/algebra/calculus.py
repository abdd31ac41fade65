"""Differentiate a formula for all sizes, by the product and chain rules.

The result is an ordinary formula, so nothing else needs to know about derivatives.
"""

from typing import Any

import sympy as sp

from pcalib.algebra.nodes import Entry, Entrywise, Mean, Power, is_matrix


def differentiate(x: Any, variable: Any, tangent: Any) -> Any:
    """The derivative of `x` as the symbol `variable` moves with velocity `tangent`.

    >>> a, b = sp.MatrixSymbol("a", 3, 1), sp.MatrixSymbol("b", 3, 1)
    >>> differentiate(a * a.T, a, b)
    a*b.T + b*a.T
    """

    def d(part: Any) -> Any:
        return differentiate(part, variable, tangent)

    zero = sp.ZeroMatrix(*x.shape) if is_matrix(x) else sp.S.Zero
    match x:
        case _ if x == variable:
            return tangent
        case _ if not x.has(variable):
            return zero
        case sp.MatrixBase():
            return x.applyfunc(d)
        case sp.Add():
            return sum(map(d, x.args[1:]), d(x.args[0]))
        case sp.Mul():
            products = (
                sp.prod([*x.args[:index], d(factor), *x.args[index + 1 :]])
                for index, factor in enumerate(x.args)
                if factor.has(variable)
            )
            return sum(products, zero)
        case sp.Transpose():
            return d(x.arg).T
        case sp.Trace() | Mean() | Entry() | Entrywise() | sp.Sum():  # Linear.
            return x.func(d(x.args[0]), *x.args[1:])
        case sp.MatPow() if x.exp.is_Integer and x.exp > 0:
            return d(sp.MatMul(*[x.base] * int(x.exp)))
        case sp.MatPow() | Power() if x.exp == -1:
            return -x * d(x.base) * x
        case sp.Pow() if not x.exp.has(variable):
            return x.exp * x.base ** (x.exp - 1) * d(x.base)
        case sp.Pow() | sp.exp() | sp.log() | sp.sin() | sp.cos() | sp.tan():
            dummies = [sp.Dummy(real=True) for _ in x.args]
            arguments = dict(zip(dummies, x.args, strict=True))
            outer = x.func(*dummies)
            return sum(outer.diff(t).subs(arguments) * d(arguments[t]) for t in dummies)
    raise ValueError(f"Cannot differentiate {x} with respect to {variable}.")
