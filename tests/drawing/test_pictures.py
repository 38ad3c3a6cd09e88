import subprocess
import sys
from random import Random
from xml.etree import ElementTree

import pytest
from random_bases import BASES, case, typed

import plausibly
from plausibly.advise import advise
from plausibly.drawing import network_svg, rule_charts, waterfall_svg
from plausibly.examples import example

SVG = "{http://www.w3.org/2000/svg}"


def drawn(rules, answers=None, **options):
    result = plausibly.parse(rules).run(answers)
    return ElementTree.fromstring(network_svg(result, ranges=advise(result).ranges, legend=False, **options))


def marked(picture, kind):
    return {node.get(f"data-{kind}"): node for node in picture.iter() if node.get(f"data-{kind}") is not None}


def texts(node):
    return [text.text for text in node.iter(f"{SVG}text") if text.text]


def with_class(node, name):
    return [found for found in node.iter() if found.get("class") == name]


def test_the_lecture_example_has_its_numbers():
    picture = drawn(example("ore").text)
    conclusions, gates = marked(picture, "conclusion"), marked(picture, "gate")
    assert texts(conclusions["H1"]) == ["H1", "0.32", "prior 0.091"]
    assert texts(conclusions["H2"]) == ["H2", "0.176", "prior 0.01"]
    assert texts(marked(picture, "input")["E1"]) == ["E1", "0.76"]
    # O(H2|S)/O(H2) = (0.1762/0.8238)/(0.01/0.99)
    assert texts(gates["r3"]) == ["r3", "▲ ×21.2"]


def test_an_answer_is_shown_on_its_own_scale():
    assert texts(marked(drawn(example("ore").text, {"C(E1)": 3}), "input")["E1"]) == ["E1", "C = 3"]


def test_support_and_opposition_differ_without_colour():
    rules = "IF a THEN h (0.9)\nIF b THEN h (0.2)\nIF NOT c THEN h (-0.5)\nIF d THEN h (0.4)"
    picture = drawn(rules, {"a": "yes", "b": "yes", "c": "no"})
    edges, gates = marked(picture, "edges"), marked(picture, "gate")
    strong, weak = (with_class(edges[rule], "supports")[0][0] for rule in ("r1", "r2"))
    against = with_class(edges["r3"], "opposes")[0][0]
    assert float(strong.get("stroke-width")) > float(against.get("stroke-width")) > float(weak.get("stroke-width"))
    assert against.get("stroke-dasharray") and not strong.get("stroke-dasharray")
    assert [texts(gates[f"r{i}"])[1] for i in (1, 2, 3, 4)] == ["▲ +0.9", "▲ +0.2", "▼ −0.5", "CF 0.4"]
    assert with_class(edges["r4"], "idle")
    assert [rule for rule, edge in edges.items() if with_class(edge, "not")] == ["r3"]


def test_a_gauge_puts_prior_value_and_range_to_scale():
    row = marked(drawn("IF a THEN h (0.5)\nIF b THEN h (0.6)", {"a": "yes"}), "conclusion")["h"]
    track = next(box for box in row.iter(f"{SVG}rect") if box.get("height") == "6")
    (band,), (dot,), (tick,) = (with_class(row, name) for name in ("band", "value", "prior"))

    def read(x):
        return 2 * (float(x) - float(track.get("x"))) / float(track.get("width")) - 1

    ends = float(band.get("x")), float(band.get("x")) + float(band.get("width"))
    places = [tick.get("d")[1:].split()[0], dot.get("cx"), *ends]
    assert list(map(read, places)) == pytest.approx([0, 0.5, 0.5, 0.8], abs=0.002)
    assert texts(row)[-1] == "0.5 … 0.8"


def test_evidence_theory_shows_belief_and_plausibility():
    assert texts(marked(drawn(example("evidence-one-rule").text), "conclusion")["B"])[-1] == "[0.48, 1]"


def test_arrows_into_a_shared_card_act_on_the_chosen_row():
    rules = "P(flu) = 0.5\nP(cold) = 0.5\nP(fever | flu) = 0.9\nP(fever | cold) = 0.3"
    for chosen, effect in ((None, "▲ ×1.5"), ("cold", "▼ ×0.5")):
        assert texts(marked(drawn(rules, {"fever": "yes"}, chosen=chosen), "gate")["fever"]) == [effect]


def test_focus_keeps_what_leads_to_one_conclusion():
    picture = drawn("LET n = a OR b\nIF n THEN h (1)\nIF h THEN g (1)\nIF c THEN k (1)", focus="H")
    assert set(marked(picture, "conclusion")) == {"h"}
    assert set(marked(picture, "input")) == {"a", "b"}
    assert {
        name.split("=")[0] for name in marked(drawn(example("machine-faults").text, focus="suction"), "conclusion")
    } == {"suction"}


@pytest.mark.parametrize(
    ("rules", "note"),
    [
        ("\n".join(f"IF h{i} THEN h{i + 1} (1)" for i in range(500)), "24 of 500 rules"),
        ("\n".join(f"IF e{i} THEN h (0.1)" for i in range(600)), "400 of 600 rules"),
    ],
    ids=["deep", "wide"],
)
def test_what_is_left_out_is_said(rules, note):
    picture = ElementTree.fromstring(network_svg(plausibly.parse(rules).run()))
    assert texts(picture)[0].startswith(note)
    assert len(marked(picture, "gate")) == int(note.split()[0])


def test_users_words_stay_text():
    name = "<script>&\"'\\u{1}\uffff]]>"
    result = plausibly.parse(f"`{name}r`: IF `{name}` THEN (2, 0.5) `{name}h` (0.1)\nGIVEN `{name}` = yes").run()
    (goal,) = result
    pictures = [
        network_svg(result),
        waterfall_svg(result, goal, advise(result).effects[goal]),
        rule_charts(result, goal)[0].svg,
    ]
    for picture in map(ElementTree.fromstring, pictures):
        assert {node.tag.removeprefix(SVG) for node in picture.iter()} <= {
            "svg",
            "g",
            "rect",
            "path",
            "circle",
            "text",
            "title",
        }
    assert "<script>&\"'" in "".join(texts(ElementTree.fromstring(pictures[0])))


@pytest.mark.parametrize("method", BASES)
def test_random_bases_are_drawn_whole(method):
    count = 0
    for seed in range(25):
        random = Random(seed)
        try:
            base = plausibly.parse("\n".join(BASES[method](random)))
            result = base.run(typed(case(random, base)))
        except plausibly.PlausiblyError:
            continue
        count, advice, goal = count + 1, advise(result), base.goals[0]
        network = network_svg(result, ranges=advice.ranges, lang=random.choice(["en", "zh"]))
        assert set(marked(ElementTree.fromstring(network), "conclusion")) == set(base.conclusions)
        charts = [chart.svg for chart in rule_charts(result, goal)]
        for picture in (network, waterfall_svg(result, goal, advice.effects[goal]), *charts):
            numbers = " ".join(
                node.get(key, "")
                for node in ElementTree.fromstring(picture).iter()
                for key in ("d", "x", "cx", "cy", "width")
            )
            assert "nan" not in numbers and "inf" not in numbers
    assert count > 10


def test_the_waterfall_leads_from_nothing_known_to_the_result():
    result = plausibly.parse("IF a THEN h (0.8)\nIF b THEN h (MD 0.3)").run({"a": "yes", "b": "yes"})
    steps = with_class(ElementTree.fromstring(waterfall_svg(result, "h", advise(result).effects["h"])), "step")
    assert list(map(texts, steps)) == [
        ["nothing known", "0"],
        ["a = yes", "+0.8"],
        ["b = yes", "−0.3"],
        ["result", "0.5"],
    ]
    widths = [float(step.find(f"{SVG}rect").get("width")) for step in steps[1:]]
    assert [width / widths[0] for width in widths] == pytest.approx([1, 3 / 8, 5 / 8], abs=0.001)


def test_the_point_lies_on_the_eh_line():
    result = plausibly.parse("IF e THEN (9, 1/9) h (0.5)\nP(e) = 0.2").run({"e": 0.6})
    picture = ElementTree.fromstring(rule_charts(result, "h")[0].svg)
    assert {"0.1", "0.5", "0.9", "P(E) = 0.2", "(0.6, 0.7)"} <= set(texts(picture))
    _, middle, end = (
        tuple(map(float, point.split())) for point in with_class(picture, "line")[0].get("d")[1:].split("L")
    )
    (point,) = with_class(picture, "point")
    halfway = [(a + b) / 2 for a, b in zip(middle, end, strict=True)]
    assert [float(point.get("cx")), float(point.get("cy"))] == pytest.approx(halfway, abs=0.1)


def test_draw_writes_svg_and_refuses_the_rest(plausibly_cli, tmp_path):
    (tmp_path / "ore.rules").write_text(example("ore").text, encoding="utf-8")
    assert plausibly_cli("draw", "ore.rules", "E1=no", "--focus", "H1", "--lang", "zh", "-o", "h.svg").exit_code == 0
    picture = ElementTree.parse(tmp_path / "h.svg").getroot()
    assert set(marked(picture, "conclusion")) == {"H1"}
    assert texts(marked(picture, "input")["E1"]) == ["E1", "否"]
    assert "H2" in marked(ElementTree.fromstring(plausibly_cli("draw", "ore.rules").stdout), "conclusion")
    for arguments, message in ((["-o", "h.png"], "must end in .svg"), (["--focus", "H3"], "no conclusion called 'H3'")):
        done = plausibly_cli("draw", "ore.rules", *arguments)
        assert done.exit_code == 2 and message in done.stderr


def test_drawing_loads_no_heavy_library():
    code = "import sys, plausibly.drawing; print({'fastapi', 'matplotlib', 'polars', 'scipy'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
