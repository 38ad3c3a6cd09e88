"""The worked solution by Bayes' rule."""

from collections.abc import Iterator, Sequence
from math import fsum, inf, log, prod

from plausibly.document import (
    Block,
    Equation,
    Heading,
    Inline,
    Math,
    Paragraph,
    fixed,
    fraction,
    joined,
    math,
    subscript,
)
from plausibly.engine.outcome import Conclusion
from plausibly.explain import wording
from plausibly.explain.explainer import Explainer, number, words
from plausibly.methods.bayes import FindingTrace, Trace
from plausibly.spelling import listing


class BayesExplainer(Explainer):
    title = wording.BAYES
    terms = wording.BAYES_TERMS
    columns = (wording.PRIOR, wording.POSTERIOR)
    symbol = "P({}|S)"
    negation = "1 − {}"

    def cells(self, conclusion: Conclusion) -> list[Inline]:
        return [fixed(conclusion.prior), fixed(conclusion.value)]

    def sections(self, names: Sequence[str]) -> Iterator[Block]:
        # The hypotheses share one calculation.
        return self.section(names[0])

    def section(self, name: str) -> Iterator[Block]:
        trace: Trace = self.outcome.evaluation.trace(name)
        known = [step for step in trace.findings if any(step.weights)]
        yield Heading(wording.FINDINGS(self.lang))
        if unknown := [step.finding.name for step in trace.findings if not any(step.weights)]:
            yield Paragraph(wording.FINDING_UNKNOWN(self.lang, names=listing(unknown, 100)))
        for step in known:
            yield Heading(step.finding.name, 2)
            yield from self._certain(trace, step) if 1 in step.weights else self._uncertain(trace, step)
        yield from self._posteriors(trace, known)

    def _certain(self, trace: Trace, step: FindingTrace) -> Iterator[Block]:
        tests, outcome = [words(test) for test in step.finding.tests], step.weights.index(1)
        holds = outcome < len(tests)
        phrase = wording.FINDING_HOLDS if holds else wording.FINDING_FAILS
        yield Paragraph(phrase(self.lang, test=tests[outcome] if holds else " OR ".join(tests)))
        for h, name in enumerate(trace.hypotheses):
            stated = [math("P({}|{})", test, name) for test in tests]
            if holds:
                steps = [stated[outcome]]
            else:
                steps = [joined("−", [1, *stated]), joined("−", [1, *(row[h] for row in step.likelihoods[:-1])])]
            yield Equation(_likelihood(step, name), *steps, number(step.likelihoods[outcome][h]))

    def _uncertain(self, trace: Trace, step: FindingTrace) -> Iterator[Block]:
        test, p = words(next(iter(step.finding.tests))), step.weights[0]
        yield Paragraph(wording.FINDING_UNCERTAIN(self.lang, test=test, p=p))
        terms = (math("{} × {}", *pair) for pair in zip(trace.priors, step.likelihoods[0], strict=True))
        marginal = math("P({})", test)
        yield Equation(marginal, math("Σ P(H) × P({}|H)", test), joined("+", terms), number(step.marginals[0]))
        for h, name in enumerate(trace.hypotheses):
            formula = _jeffrey(math("p"), math("P({}|{})", test, name), marginal)
            numbers = _jeffrey(number(p), number(step.likelihoods[0][h]), number(step.marginals[0]))
            yield Equation(_likelihood(step, name), formula, numbers, number(step.factors[h]))

    def _posteriors(self, trace: Trace, known: list[FindingTrace]) -> Iterator[Block]:
        # A certain finding is shown by its likelihood, as textbooks do: its P(E) cancels in the normalising.
        columns = [step.likelihoods[step.weights.index(1)] if 1 in step.weights else step.factors for step in known]
        factors = list(zip(trace.priors, *columns, strict=True))
        logs = [fsum(log(factor) if factor else -inf for factor in row) for row in factors]
        in_logs = abs(max(logs)) > 600
        yield Heading(wording.JOINT(self.lang))
        if in_logs:
            yield Paragraph(wording.IN_LOGS(self.lang))
        for name, row, logarithm in zip(trace.hypotheses, factors, logs, strict=True):
            if in_logs:
                yield Equation(
                    math("ln(J({}))", name), joined("+", (math("ln({})", f) for f in row)), number(logarithm)
                )
            else:
                formula = joined("×", [math("P({})", name), *(_likelihood(step, name) for step in known)])
                yield Equation(math("J({})", name), formula, joined("×", row), number(prod(row)))

        yield Heading(wording.NORMALISING(self.lang))
        joints = [math("exp({})", x - max(logs)) for x in logs] if in_logs else [number(prod(row)) for row in factors]
        total = 1 / max(trace.values) if in_logs else fsum(map(prod, factors))
        yield Equation(math("Z"), joined("+", joints), number(total))
        for name, joint, value in zip(trace.hypotheses, joints, trace.values, strict=True):
            steps = [] if in_logs else [fraction(math("J({})", name), math("Z"))]
            yield Equation(math("P({}|S)", name), *steps, fraction(joint, total), number(value))


def _likelihood(step: FindingTrace, hypothesis: str) -> Math:
    return math("{}({})", subscript("L", step.finding.name), hypothesis)


def _jeffrey(p: Math, likelihood: Math, marginal: Math) -> Math:
    absent = fraction(math("1 − {}", likelihood), math("1 − {}", marginal))
    return math("{p} × {} + (1 − {p}) × {}", fraction(likelihood, marginal), absent, p=p)
