import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from random_bases import BASES

import plausibly
from plausibly import model as m
from plausibly.examples import catalogue
from plausibly.language import parse_statements, rewrite, write_comment, write_statement


def read(text):
    parsed = parse_statements(text)
    assert parsed.flaws == []
    return parsed.statements


@pytest.mark.parametrize(
    ("plain", "others"),
    [
        (
            "IF (a AND (NOT b)) OR c THEN h (0.5)",
            [
                "if a and not b or c then h (1/2)",
                "如果 a 且 非 b 或 c， 则 h（０．５）。",
                "若 a 并且 ¬b 或者 c 那么 h (5e-1)",
                "如果 a，且 非 b，或 c，则 h，CF(h, a) = 0.5",
                "a∧~b∨c→h(.5)",
                "r9: a AND NOT `b`  # note\n\n    OR c -> h (CF = 50%)",
            ],
        ),
        ("IF 40 <= age < 60 THEN h (1)", ["IF 60 > age ≥ 40 THEN h (1)"]),
        ("IF NOT rock IN {a, b} THEN h (1)", ['IF rock NOT IN {"b"、a} THEN h (1)', "IF rock ∉ {a，b} THEN h (1)"]),
        (
            "IF a THEN B = {x, y} CF = {0.3, 0.5}",
            ["IF a THEN B={x,y}, CF=(0.3,0.5)", "a -> B = {x, y} (0.3, 0.5)", "a -> B = {x, y} (CF = {0.3, 0.5})"],
        ),
        ("IF a THEN (inf, 0) h", ["IF a THEN (LS = ∞, LN = 0) h"]),
        ("EXPECT H = 0.5", ["EXPECT P(H|S1, S2) = 0.5", "expect CF(H) = 0.5"]),
        ("|U| = 20", ["|Ω|=20", "｜Θ｜＝20"]),
        ("GIVEN C(E1) = 2", ["c(E1|S1) = 2"]),
        ('ASK a "有“黄斑”吗？#1"', ["ask a ＂有“黄斑”吗？#1＂"]),
    ],
)
def test_other_spellings_mean_the_same(plain, others):
    for other in others:
        assert read(other) == read(plain), other


@pytest.mark.parametrize(
    "name", ["P", "C", "U", "f", "CF", "cost", "values", "ramp", "in", "inf", "非金属", "E₁", "बुखार"]
)
def test_near_keywords_stay_usable_as_names(name):
    base = plausibly.parse(f'{name} → (9, 1) h (0.1)\nP({name}) = 0.2\nASK {name} "?" COST 2\nGIVEN {name} = yes')
    assert base.run()["h"].value == pytest.approx(0.5)
    assert plausibly.parse(f"IF e THEN {name} (0.5)").conclusions == (name,)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "gb18030"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_files_as_they_are_saved(tmp_path, encoding, ending):
    text = "# 病例\n如果 发烧 且 咳嗽\n  则 感冒 (0.8)\nGIVEN 发烧 = 是\nGIVEN 咳嗽 = 0.5\n"
    (tmp_path / "a.rules").write_bytes(text.replace("\n", ending).encode(encoding))
    assert plausibly.load(tmp_path / "a.rules").run()["感冒"].value == pytest.approx(0.4)


@pytest.mark.parametrize("found", catalogue(), ids=lambda found: found.name)
def test_one_chinese_word_amid_english_in_gb18030(tmp_path, found):
    (tmp_path / "a.rules").write_bytes(f"{found.text}# 雨".encode("gb18030"))
    assert plausibly.load(tmp_path / "a.rules").text.endswith("雨")


def test_the_same_chinese_word_on_every_line(tmp_path):
    (tmp_path / "a.rules").write_bytes(("IF fever THEN flu (0.8) # 是\n" * 30).encode("gbk"))
    assert plausibly.load(tmp_path / "a.rules").text.count("是") == 30


def test_numbers_are_rewritten_in_place():
    text = "如果 甲 则 （2，0.5） 乙  # 注释\r\nP(乙) = 1/3\r\n"
    rule, prior = read(text)
    changed = rewrite(text, {rule.strength.ln.span: "0.25", prior.probability.span: "0.4"})
    assert changed == "如果 甲 则 （2，0.25） 乙  # 注释\r\nP(乙) = 0.4\r\n"


@given(random=st.randoms(use_true_random=True))
def test_what_is_written_reads_back(random):
    for text in ("\n".join(random.choice(list(BASES.values()))(random)), random.choice(catalogue()).text):
        statements = read(text)
        assert read("\n".join(map(write_statement, statements))) == statements


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*'"`\\#\n\r\t “”＂｀（{}a1中\x00\u2028', "u{41}", "AND", "或"])).map("".join))
def test_any_text_survives_as_a_name_a_value_and_a_question(text):
    name = text if text.strip() else f"x{text}"
    statements = [
        m.Rule(m.Membership(name, (text,)), name, m.Certainty(m.Number(0.5)), name),
        m.Ask(name, text),
        m.Given(name, text),
    ]
    assert read("\n".join([write_comment(text), *map(write_statement, statements)])) == statements


NOISE = [*'()[]{},:|=<>"`#\n -.01%/', "\n  ", " AND ", " NOT ", " IN ", "inf", "1e999", "...", "LET ", "H1", "x", "-1"]


@settings(max_examples=400)
@given(random=st.randoms(use_true_random=True))
def test_a_damaged_base_gives_a_result_or_a_clear_error(random):
    words = "\n".join(random.choice(list(BASES.values()))(random)).replace("\n", " \n ").split(" ")
    for _ in range(random.randint(1, 3)):
        at = random.randrange(len(words))
        words[at : at + random.randint(0, 2)] = [random.choice(random.choice([NOISE, words]))]
    text = " ".join(words).replace(" \n ", "\n")
    assert all(str(problem) for problem in plausibly.check(text))
    with contextlib.suppress(plausibly.PlausiblyError):
        base = plausibly.parse(text)
        result = base.run({name: random.choice([0, 1, None]) for name in base.inputs if name != "k"})
        assert all(-1 <= conclusion.value <= 1 for conclusion in result.values()), text
        assert result.explain(format=random.choice(["text", "latex"]))
