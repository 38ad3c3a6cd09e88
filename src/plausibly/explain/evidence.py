"""The worked solution by Dempster–Shafer rules."""

from collections.abc import Iterator
from functools import partial

from plausibly.belief.conjunction import HIGH_CONFLICT
from plausibly.document import (
    Block,
    Equation,
    Heading,
    Inline,
    Math,
    Paragraph,
    Phrase,
    fixed,
    fraction,
    joined,
    math,
    subscript,
)
from plausibly.engine.outcome import Conclusion
from plausibly.explain import wording
from plausibly.explain.explainer import Explainer, number
from plausibly.explain.products import Products
from plausibly.methods.evidence import MassTable, RuleTrace, Trace
from plausibly.methods.frames import Frame, support


class EvidenceExplainer(Explainer):
    title = wording.EVIDENCE_THEORY
    terms = wording.EVIDENCE_TERMS
    columns = (wording.VALUE, wording.INTERVAL, wording.CONFLICT)
    symbol = "CER({})"
    negation = None

    def cells(self, conclusion: Conclusion) -> list[Inline]:
        interval = f"[{fixed(conclusion.bel)}, {fixed(conclusion.pl)}]"
        return [fixed(conclusion.value), interval, fixed(conclusion.conflict)]

    def remarks(self, conclusion: Conclusion) -> list[Phrase]:
        return [wording.HIGH_CONFLICT] if conclusion.conflict >= HIGH_CONFLICT else []

    def section(self, name: str) -> Iterator[Block]:
        first = self.outcome.plan.method.outputs(name)[0]
        trace: Trace = self.outcome.evaluation.trace(first)
        fired = [rule for rule in trace.rules if rule.fired]
        for rule in trace.rules:
            yield self.rule_heading(rule.link)
            yield from self.premise_working(rule.link, rule.evidence)
            if rule.fired:
                yield from self._masses(trace.frame, rule, _own(rule) if len(fired) > 1 else math("m"))
            else:
                reason = wording.NO_SUPPORT(self.lang, value=rule.evidence)
                yield Paragraph([reason, self.unknowns(rule.link.premise)])
        if not fired:
            yield Paragraph(wording.STAYS_UNKNOWN(self.lang, name=name))
        elif len(fired) > 1:
            yield from self._combination(trace, fired, self.outcome[first].conflict)
        for output, subset in trace.frame.outputs.items():
            yield from self._measures(trace, subset, self.outcome[output])

    def _masses(self, frame: Frame, rule: RuleTrace, m: Math) -> Iterator[Block]:
        degree = math(self.symbol, self.subject(rule.link))
        factors = zip(frame.sets(rule.link), support(rule.link).factors, strict=True)
        committed = {subset: factor.value for subset, factor in factors if subset != frame.whole}
        for subset, factor in committed.items():
            numbers, mass = math("{} × {}", rule.evidence, factor), number(rule.masses.get(subset, 0.0))
            yield Equation(_of(m, frame, subset), math("{} × c", degree), numbers, mass)
        rest = joined("−", [1, *(rule.masses.get(subset, 0.0) for subset in committed)])
        yield Equation(_of(m, frame, frame.whole), rest, number(rule.masses.get(frame.whole, 0.0)))

    def _combination(self, trace: Trace, fired: list[RuleTrace], conflict: float) -> Iterator[Block]:
        if not trace.running:
            yield Heading(wording.COMBINATION(self.lang), 2)
            yield from self._listed(trace.frame, math("m"), trace.masses, conflict)
            return
        before, so_far = _own(fired[0]), fired[0].masses
        for count, (rule, (masses, step_conflict)) in enumerate(zip(fired[1:], trace.running, strict=True), 2):
            after = math("m") if count == len(fired) else subscript("m", f"{fired[0].link.label}…{rule.link.label}")
            yield Heading(wording.DEMPSTER(self.lang, step=math("{} = {} ⊕ {}", after, before, _own(rule))), 2)
            products = Products(so_far, rule.masses, partial(_set, trace.frame))
            if products.too_many:
                yield from self._listed(trace.frame, after, masses, step_conflict)
            else:
                yield Paragraph(wording.INTERSECTIONS(self.lang))
                yield products.table([before, _own(rule), math("∩")], before, _own(rule))
                yield from products.sums(after, masses, step_conflict)
            before, so_far = after, masses
        if len(trace.running) > 1 and conflict:
            yield Paragraph(wording.TOTAL_CONFLICT(self.lang))
            survivals = joined("×", (math("(1 − {})", step) for _, step in trace.running))
            yield Equation(math("K"), math("1 − {}", survivals), number(conflict))

    def _listed(self, frame: Frame, m: Math, masses: MassTable, conflict: float) -> Iterator[Block]:
        yield Paragraph(wording.TOO_MANY(self.lang))
        yield Equation(math("K"), number(conflict))
        for subset, mass in masses.items():
            yield Equation(_of(m, frame, subset), number(mass))

    def _measures(self, trace: Trace, subset: int, conclusion: Conclusion) -> Iterator[Block]:
        frame, masses = trace.frame, trace.masses
        name = _set(frame, subset) if frame.declared else math("{}", frame.name)
        textbook = all(focal.bit_count() == 1 or focal == frame.whole for focal in masses)
        yield Heading((wording.CLASS_PROBABILITY if textbook else wording.PIGNISTIC)(self.lang, set=name), 2)
        bel, pl = math("Bel({})", name), math("Pl({})", name)
        inside, meeting = [f for f in masses if f & subset == f], [f for f in masses if f & subset]
        for left, sets, total in ((bel, inside, conclusion.bel), (pl, meeting, conclusion.pl)):
            steps = [joined("+", (_of(math("m"), frame, f) for f in sets)), joined("+", (masses[f] for f in sets))]
            yield Equation(left, *(steps if sets else []), number(total))
        if textbook:
            template = "{bel} + {share} × ({pl} − {bel})"
            formula = math(template, bel=bel, pl=pl, share=fraction(math("|{}|", name), math("|U|")))
            share = fraction(subset.bit_count(), frame.size)
            numbers = math(template, bel=conclusion.bel, pl=conclusion.pl, share=share)
            yield Equation(math("f({})", name), formula, numbers, number(conclusion.value))
        else:
            formula = math("Σ m(X) × {}", fraction(math("|X ∩ {}|", name), math("|X|")))
            shares = [math("{} × {}", masses[f], fraction((f & subset).bit_count(), f.bit_count())) for f in meeting]
            yield Equation(math("BetP({})", name), formula, joined("+", shares or [0]), number(conclusion.value))


def _own(rule: RuleTrace) -> Math:
    return subscript("m", rule.link.label)


def _set(frame: Frame, subset: int) -> Math:
    if subset in (0, frame.whole):
        return math("U" if subset else "∅")
    return math("{{{}}}", joined(",", frame.labels(subset)))


def _of(m: Math, frame: Frame, subset: int) -> Math:
    return math("{}({})", m, _set(frame, subset))
