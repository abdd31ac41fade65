"""Normal forms: expand a formula, rewrite its terms, and name their indices.

Two formulas with the same normal form are equal for all sizes.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any

import sympy as sp

from pcalib.algebra import nodes
from pcalib.algebra.nodes import Delta, Entry, Mean
from pcalib.algebra.prover.canonical import close_term
from pcalib.algebra.prover.errors import StepCounter, UndefinedError
from pcalib.algebra.prover.expansion import expand_entry
from pcalib.algebra.prover.indices import Index, IndexFacts
from pcalib.algebra.prover.lemmas import Lemma, Rule, iterate_rules, rank_term
from pcalib.algebra.prover.linear import LinearForm
from pcalib.algebra.prover.ranges import simplify_ranges
from pcalib.algebra.prover.statements import Statement
from pcalib.algebra.prover.terms import Term, multiply_terms, scale_terms, wrap_term

ONE = sp.S.One
MAX_REWRITE_DEPTH = 40  # Rules from different hypotheses can form a cycle.


@dataclass
class Normalizer:
    """Computes normal forms under `facts` and `rules`.

    With `unroll`, a sum of fixed length is written out term by term. `is_nonnegative`
    says which factors can leave a root or an absolute value, beyond the declared ones.

    >>> n = sp.Symbol("n", integer=True, positive=True)
    >>> A, B = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("B", n, n)
    >>> normalizer = Normalizer(IndexFacts(), StepCounter(100))
    >>> normalizer.are_equal(sp.Trace(A * B), sp.Trace(A.T * B.T))
    True
    """

    facts: IndexFacts
    counter: StepCounter
    unroll: bool = False
    is_nonnegative: Callable[[Any, IndexFacts], bool] = lambda *_: False
    rules: list[Rule] = field(default_factory=list)
    opaque_powers: list[Any] = field(default_factory=list)
    opaque_determinants: list[Any] = field(default_factory=list)
    monomial_terms: dict[Any, Term] = field(default_factory=dict)
    _cache: dict[Any, Any] = field(default_factory=dict)

    def assume(self, *constraints: Any) -> Normalizer:
        """A copy that also knows `constraints`. Nothing flows back from it."""
        return replace(
            self,
            facts=self.facts.assume(*constraints),
            rules=list(self.rules),
            opaque_powers=list(self.opaque_powers),
            opaque_determinants=list(self.opaque_determinants),
            _cache={},
        )

    def memoize(self, key: Any, compute: Callable[[], Any]) -> Any:
        """The value of `compute`, kept until a new rule is added."""
        if key not in self._cache:
            self._cache[key] = compute()
        return self._cache[key]

    # Hypotheses

    def iterate_lemmas(self, statement: Statement) -> Iterator[Lemma]:
        """One lemma for each entry of a statement that is not trivially true."""
        variables: tuple[Index, ...] = ()
        values: dict[Any, Any] = {}
        guard = ONE
        for name, *limits in statement.ranges:
            start, stop = (limit.xreplace(values) for limit in limits)
            index, values[name], indicator = self.facts.parametrize_range(start, stop)
            variables, guard = (*variables, index), guard * indicator
        left, right = (nodes.substitute(x, values) for x in statement.sides)
        entries = list(product(*map(self.list_positions, nodes.shape(left))))
        for i, j in entries:
            forms = [self.build_form(side, i, j) for side in (left, right)]
            free = tuple(dict.fromkeys(k for k in (i, j) if isinstance(k, Index)))
            has_delta = sp.Tuple(*forms[0], *forms[1]).has(Delta(i, j, sp.oo))
            if len(free) == 2 and i.size == j.size and has_delta:
                entries.append((i, i))  # The diagonal has no delta, so it can match.
            terms = self._subtract_forms(*forms)
            if terms or statement.operator in (">", "!="):
                yield Lemma(terms, statement.operator, variables + free, guard)

    def _subtract_forms(self, left: LinearForm, right: LinearForm) -> list[Term]:
        """The terms of left − right: those of `left` first, by decreasing rank."""
        keys = sorted(
            left | right,
            key=lambda key: (key in left, rank_term(self.monomial_terms[key])),
            reverse=True,
        )
        return [
            scale_terms([self.monomial_terms[key]], sp.Rational(coefficient))[0]
            for key in keys
            if (coefficient := left.get(key, 0) - right.get(key, 0))
        ]

    def add_rule(self, lemma: Lemma) -> bool:
        """Use an equation as a rewrite rule, if it can be solved for a term."""
        if rule := next(iterate_rules(lemma), None):
            self.rules.append(rule)
            self._cache.clear()
        return rule is not None

    def add_identity(self, left: Any, right: Any) -> None:
        for lemma in self.iterate_lemmas(Statement(left, "=", right)):
            self.add_rule(lemma)

    # Normal forms

    def normalize(self, x: Any, i: Any = ONE, j: Any = ONE) -> Any:
        """Entry (i, j) of x, in a form that equal formulas usually share."""
        return sp.Add(*(key * c for key, c in self.build_form(x, i, j).items()))

    def are_equal(self, left: Any, right: Any) -> bool:
        """Whether two scalars or matrices have the same normal form."""
        return nodes.shape(left) == nodes.shape(right) and all(
            self.build_form(left, i, j) == self.build_form(right, i, j)
            for i, j in product(*map(self.list_positions, nodes.shape(left)))
        )

    def build_form(self, x: Any, i: Any = ONE, j: Any = ONE) -> LinearForm:
        """The normal form of entry (i, j) of x, as coefficients of monomials."""
        return self.memoize(
            (x, i, j), lambda: self.collect_terms(expand_entry(self, x, i, j))
        )

    def collect_terms(self, terms: Iterable[Term]) -> LinearForm:
        """Reduce and add terms. `monomial_terms` gets a term for each monomial."""
        form: LinearForm = {}
        for term in self.reduce_terms(terms):
            coefficient, body = term.body.as_coeff_Mul(rational=True)
            if body.has(sp.zoo, sp.nan):
                raise UndefinedError
            key = close_term(Term(term.bound, body))
            self.monomial_terms.setdefault(key, Term(term.bound, body))
            form[key] = form.get(key, 0) + Fraction(coefficient.p, coefficient.q)
        return {key: coefficient for key, coefficient in form.items() if coefficient}

    def reduce_terms(self, terms: Iterable[Term], depth: int = 0) -> Iterator[Term]:
        """Rewrite each term until nothing applies."""
        stack = list(terms)[::-1]
        while stack:
            term = stack.pop()
            self.counter.count_steps()
            if term.body == 0:
                continue
            result = simplify_ranges(term, self.facts, self.unroll)
            if result is None:
                result = self._expand_factor(term)
            if result is not None:
                stack += result
            elif (result := self._apply_rule(term, depth)) is not None:
                yield from self.reduce_terms(result, depth + max(len(result), 1))
            else:
                yield term

    def _apply_rule(self, term: Term, depth: int) -> list[Term] | None:
        if depth >= MAX_REWRITE_DEPTH:
            return None
        rules = list(self.rules)
        for factor in sp.Mul.make_args(term.body):
            if factor.is_Pow and factor.exp.is_negative:
                build_rules = partial(self._build_cancellation_rules, factor)
                rules += self.memoize(("cancel", factor), build_rules)
        results = (rule.apply(term, self.facts) for rule in rules)
        return next((result for result in results if result is not None), None)

    def _build_cancellation_rules(self, power: Any) -> list[Rule]:
        """For a sum P, the rule that P · P^e = P^(e+1), solved for P's leading term."""
        if not isinstance(power.base, sp.Add | sp.Sum):
            return []
        form = self.build_form(power.base)
        if not form or any(x.exp.is_negative for x in sp.Tuple(*form).atoms(sp.Pow)):
            return []
        leading, *others = scale_terms(self._subtract_forms(form, {}), power)
        coefficient, pattern = leading.body.as_coeff_Mul()
        others += wrap_term(-power * power.base)
        return [
            Rule(
                Term(leading.bound, pattern),
                Lemma(scale_terms(others, -1 / coefficient)),
            )
        ]

    def _expand_factor(self, term: Term) -> list[Term] | None:
        """Expand a factor that a substitution or a product of roots has changed."""
        factors = sp.Mul.make_args(term.body)
        normal = self.memoize("normal factors", set)
        for factor in factors:
            if _is_primitive(factor.as_base_exp()[0]) or factor in normal:
                continue
            expanded = expand_entry(self, factor)
            if expanded == [Term((), factor)]:
                normal.add(factor)
                continue
            new_factors = (x for t in expanded for x in sp.Mul.make_args(t.body))
            normal.update(x for x in new_factors if not isinstance(x, sp.Add | sp.Sum))
            rest = sp.Mul(*(x for x in factors if x is not factor))
            return multiply_terms([Term(term.bound, rest)], expanded)
        return None

    def list_positions(self, size: Any) -> list[Any]:
        """Each index up to a fixed size if it is unrolled, or else one `Index`."""
        if size == 1 or (size.is_Integer and self.unroll):
            return list(map(sp.Integer, range(1, size + 1)))
        return [Index.over(size)]


def _is_primitive(x: Any) -> bool:
    if isinstance(x, Entry):
        return not isinstance(x.args[0], sp.MatrixBase)
    return bool(x.is_Atom or isinstance(x, Mean))
