"""The worked solution by certainty factors."""

from collections.abc import Iterator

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
from plausibly.explain.explainer import Explainer, number
from plausibly.methods.certainty import CertaintyFactors, RuleTrace, Trace, certainty

#: Past this, MB and MD are too near 1 for a calculator to subtract them.
_BOTH_STRONG = -12


class CertaintyExplainer(Explainer):
    title = wording.CERTAINTY
    terms = wording.CERTAINTY_TERMS
    columns = (wording.CF, wording.MB, wording.MD)
    symbol = "CF({})"
    negation = "-{}"

    @property
    def _method(self) -> CertaintyFactors:
        method = self.outcome.plan.method
        assert isinstance(method, CertaintyFactors)
        return method

    def cells(self, conclusion: Conclusion) -> list[Inline]:
        return [fixed(conclusion.value), fixed(conclusion.mb), fixed(conclusion.md)]

    def section(self, name: str) -> Iterator[Block]:
        trace: Trace = self.outcome.evaluation.trace(name)
        for rule in trace.rules:
            yield self.rule_heading(rule.link)
            yield from self.premise_working(rule.link, rule.evidence)
            yield from self._contributions(name, rule) if rule.fired else [self._idle(rule)]
        if any(rule.fired for rule in trace.rules):
            yield Heading(wording.COMBINATION(self.lang), 2)
            yield from self._combination(name, trace)
        else:
            yield Paragraph(wording.NONE_FIRED(self.lang, name=name, value=trace.value))

    def _idle(self, rule: RuleTrace) -> Paragraph:
        own, threshold = certainty(rule.link).threshold, self._method.threshold
        phrase = wording.BELOW_THRESHOLD
        if own and own.value > threshold and rule.evidence > threshold:
            phrase, threshold = wording.BELOW_LAMBDA, own.value
        return Paragraph(
            [phrase(self.lang, value=rule.evidence, threshold=threshold), self.unknowns(rule.link.premise)]
        )

    def _contributions(self, name: str, rule: RuleTrace) -> Iterator[Block]:
        subject, written = self.subject(rule.link), certainty(rule.link)
        sides = zip(("MB", "MD"), self._method.strengths(rule.link), (rule.belief, rule.disbelief), strict=True)
        for side, strength, contribution in sides:
            if strength or (side == "MB" and not rule.disbelief):
                template = f"{side}({{}}, {{}})" if not written.cf else "CF({}, {})" if side == "MB" else "|CF({}, {})|"
                formula = math("CF({}) × {}", subject, math(template, name, subject))
                numbers = math("{} × {}", rule.evidence, float(strength))
                yield Equation(subscript(side, rule.link.label), formula, numbers, number(contribution))

    def _combination(self, name: str, trace: Trace) -> Iterator[Block]:
        if trace.start:
            yield Paragraph(wording.START(self.lang, value=trace.start))
        beliefs = {subscript("MB", r.link.label): r.belief for r in trace.rules if r.belief}
        disbeliefs = {subscript("MD", r.link.label): r.disbelief for r in trace.rules if r.disbelief}
        if trace.start:
            (beliefs if trace.start > 0 else disbeliefs)[math("CF0" if trace.start > 0 else "|CF0|")] = abs(trace.start)
        mb, md = math("MB({})", name), math("MD({})", name)
        for left, parts, total in ((mb, beliefs, trace.mb), (md, disbeliefs, trace.md)):
            steps = [self._gathered(list(parts)), self._gathered([*map(number, parts.values())])] if parts else []
            yield Equation(left, *steps, number(total))

        result, value = math("CF({})", name), number(trace.value)
        if self._method.combination != "emycin" or not (trace.mb and trace.md):
            yield Equation(result, math("{} − {}", mb, md), math("{} − {}", trace.mb, trace.md), value)
        elif max(trace.log_doubts) > _BOTH_STRONG:
            yield Equation(result, _divided(mb, md), _divided(number(trace.mb), number(trace.md)), value)
        else:
            yield Paragraph(wording.IN_LOGS(self.lang))
            for side, logarithm in zip((mb, md), trace.log_doubts, strict=True):
                yield Equation(math("ln(1 − {})", side), number(logarithm))
            template = "1 − exp({} − {})" if trace.value >= 0 else "exp({} − {}) − 1"
            yield Equation(result, _divided(mb, md), math(template, *sorted(trace.log_doubts)), value)

    def _gathered(self, parts: list[Math]) -> Math:
        if len(parts) == 1:
            return parts[0]
        if self._method.combination == "max":
            return math("max({})", joined(",", parts))
        return math("1 − {}", joined("×", (math("(1 − {})", part) for part in parts)))


def _divided(mb: Math, md: Math) -> Math:
    return fraction(math("{} − {}", mb, md), math("1 − min({}, {})", mb, md))
