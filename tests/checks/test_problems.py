import pytest

import plausibly
from plausibly.spelling import display_width

BAYES = "P(x) = 0.5\nP(y) = 0.5\n"


def found(text, severity):
    return [problem for problem in plausibly.check(text) if problem.severity == severity]


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("", 1, "no rules"),
        ("IF a THEN h", 1, "the rule's strength"),
        ("IF leaf drop THEN h (1)", 1, "backticks"),
        ("IF a THEN h (0,8)", 1, "decimal comma"),
        ("IF a THEN h (1/0)", 1, "divide by 0"),
        ("如果发烧则感冒(0.8)", 1, "spaces around the keywords"),
        ("IF a THEN h (1)\n  GIVEN a = 1", 2, "indented line"),
        ("IF a THEN h (1)\nGIVN a = 1", 2, "Did you mean GIVEN"),
        ('IF a THEN h (1)\nASK a "why', 2, "Close the quotation"),
        ("IF a (1) OR b (2) THEN h (1)", 1, "cannot have a weight"),
        ("IF 体温 > 38.5℃ THEN h (1)", 1, "Leave a unit out"),
        ("IF a & b THEN h (1)", 1, "with AND"),
        ("IF a THEN (2, 1) h\nO(h) = 0.1", 2, "P(h) = 0.1/1.1"),
        ("IF a THEN h (1)\nCF(h) = 0.3", 2, "CF0(h)"),
        (BAYES + "P(a|x)=.1\nP(a|y)=.1\nP(¬a|x)=.9\nP(¬a|y)=.9", 5, "1 minus"),
        ("|U| = 3\nIF a THEN B = x (1)\nIF a THEN B_bel = x (1)", 3, "Two results"),
        ("IF a THEN h (8.8)", 1, "outside the range"),
        ("IF a THEN h (1)\nTHRESHOLD 1", 2, "below 1"),
        ("IF a THEN h (1)\nCOMBINE emicin", 2, "Did you mean 'emycin'"),
        ("IF a THEN b (1)\nIF b THEN c (1)\nIF c THEN b (1)", 3, "b → c → b"),
        ("LET n = n OR a\nIF n THEN h (1)", 1, "n → n"),
        ("IF a THEN (2, 0.5) h", 1, "no prior"),
        ("IF a THEN (2, 3) h (0.1)", 1, "both above 1"),
        ("IF a THEN (0.2, 0.3) h (0.1)", 1, "both below 1"),
        ("IF a THEN (2, 1) h (1)", 1, "strictly between"),
        ("IF a THEN (2, 1) h (0.1)\nP(h) = 0.2", 2, "given twice"),
        ("IF a THEN (2, 1) h (0.1)\nP(a|S) = 0.7", 2, "add P(a)"),
        ("IF a THEN (2, 1) h (0.1)\nP(a|h) = 0.7", 2, "written for bayes"),
        ("IF a THEN (2, 1) h (0.1)\nIF b THEN (2, 1) h\nIF a THEN g (0.5)", 3, "written for cf"),
        ("METHOD ds\nIF a THEN h (0.5)", 2, "the base is ds"),
        ("P(x) = 0.5\nP(y) = 0.4\nP(a|x) = 1\nP(a|y) = 0", 1, "add to 0.9"),
        (BAYES + "P(a|x) = 1\nP(a|y) = 0\nP(b|x) = 1", 5, "no likelihood under 'y'"),
        (BAYES + "P(t>1|x)=.1\nP(t>1|y)=.1\nP(t>=5|x)=.1\nP(t>=5|y)=.1", 5, "can both hold"),
        (BAYES + "P(t=a|x)=.7\nP(t=a|y)=.1\nP(t=b|x)=.7\nP(t=b|y)=.1", 5, "add to 1.4"),
        ("IF a THEN B = {x} CF = {0.5}", 1, "has no size"),
        ("|U| = 9\nIF a THEN B = {x, y} CF = {0.6, 0.5}", 2, "add to 1.1"),
        ("|U| = 9\nIF a THEN B = {x, y} CF = {0.6}", 2, "one factor for each"),
        ("VALUES f = {gear, shaft}\nIF a THEN f = geer (0.5)", 2, "Did you mean 'gear'"),
        ("VALUES f = {x, y}\nVALUES g = {x, y}\nIF a THEN f = x (1)\nIF `f=x` THEN g = x (1)", 4, "as a test"),
        ("VALUES r = {granite}\nIF r = granit THEN h (1)", 2, "Did you mean 'granite'"),
        ("IF t AND t > 3 THEN h (1)", 1, "yes or no here"),
        ("IF a THEN b (1)\nIF b > 0.5 THEN h (1)", 2, "is a conclusion"),
        ("r: IF a THEN b (1)\nr: IF c THEN d (1)", 2, "own label"),
        ("IF a THEN h (1)\nGIVEN h = 1", 2, "worked out by the base"),
        ("IF a THEN h (1)\nGIVEN a = 1\nGIVEN A = 0", 3, "answered twice"),
        ("IF a THEN flu (1)\nEXPECT flue = 1", 2, "Did you mean 'flu'"),
    ],
)
def test_errors(text, line, words):
    (problem,) = found(text, "error")
    assert problem.line == line and words in str(problem) and problem.fix
    with pytest.raises(plausibly.RulesError) as caught:
        plausibly.parse(text)
    assert caught.value.problems == [problem]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("IF a THEN m (1)\nIF m THEN h (0.5)\nIF a AND b THEN h (0.5)", "double-counting"),
        ("IF a THEN (100, 0.001) h (0.091)\nP(a) = 0.6", "inconsistent-prior"),
        ("IF a AND b THEN h (0.5)\nIF b AND a THEN h (0.4)", "duplicate"),
        ("IF age > 60 AND age <= 60 THEN h (1)", "never-holds"),
        ("LET n = NOT a\nIF a AND n THEN h (1)", "never-holds"),
        ("VALUES r = {x, y}\nIF r != x AND r != y THEN h (1)", "never-holds"),
        ("IF a THEN infection (1)\nIF infecton THEN h (1)", "misspelt"),
        ("IF flu THEN g (1)\nIF Flu THEN h (1)", "misspelt"),
        ("IF r = granite THEN g (1)\nIF r = granit THEN h (1)", "misspelt"),
        ("如果 发烧且咳嗽 则 感冒 (1)", "misspelt"),
        ("IF a THEN (2, 1) h (0.1)\nP(b) = 0.3", "unused"),
        ("如果 非咳嗽 则 感冒 (1)\n如果 咳嗽 则 肺炎 (1)", "misspelt"),
        ("IF 过热 THEN 冷却系统故障 (1)\nIF 冷却系统故章 THEN 停机 (1)", "misspelt"),
        (BAYES + "P(t<1|x)=.1\nP(t<1|y)=.5\nP(t>=1|x)=.5\nP(t>=1|y)=.5", "likelihood-sum"),
        ("LET n = b\nIF a THEN h (1)", "unused"),
        ("|U| = 1\nIF a THEN B = {x} CF = {0.5}", "frame"),
    ],
)
def test_warnings(text, code):
    assert code in [problem.code for problem in plausibly.parse(text).warnings]


@pytest.mark.parametrize(
    "text",
    [
        "IF age < 40 THEN h (0.2)\nIF age >= 40 THEN h (0.6)",
        "IF a THEN h (0.5)\nIF NOT a THEN h (-0.5)",
        "IF sensor_1 AND sensor_2 AND site_a AND site_b THEN h (1)",
        "IF a THEN (2, 0.001) h (0.091)\nP(a) = 0.6",
        "IF power AND lower AND 进口压力高 AND 出口压力高 THEN h (1)",
        BAYES + "P(a|x) = 0.1\nP(a|y) = 0.2\nP(a|S) = 0.7",
        "IF (x < 1 OR x > 5) AND x > 3 THEN h (1)",
    ],
)
def test_sound_bases_get_no_warning(text):
    assert plausibly.check(text) == []


def test_all_problems_come_at_once_without_echoes():
    text = "IF a THEN (2, 3) h\nP(h) = = 0.1\nIF b THEN (2, 0.5) g\nGIVEN c = 1\nLET spare = a"
    assert [(p.line, p.code) for p in plausibly.check(text)] == [
        (1, "impossible-ratios"),
        (2, "syntax"),
        (3, "missing-prior"),
        (4, "answer"),
        (5, "unused"),
    ]


def test_the_caret_is_under_the_mistake_after_chinese_text():
    (problem,) = plausibly.check("如果 发烧 且\t咳嗽 则 感冒（8.8）")
    shown, carets = problem.excerpt.split("\n")
    assert problem.column == 17
    assert carets.index("^") == display_width(shown[: shown.index("8.8")]) and carets.count("^") == 3


def test_a_base_cannot_drive_the_terminal():
    assert "\x1b" not in "".join(map(str, plausibly.check("IF `\x1b[2J` THEN (2, 1) `\x1b[31m`\n\x1b")))
