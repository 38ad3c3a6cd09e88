"""The words in the drawings."""

from plausibly.document import Phrase

NETWORK = Phrase("Inference network", "推理网络")
HYPOTHESES = Phrase("Hypotheses", "假设")
YES, NO, UNKNOWN = Phrase("yes", "是"), Phrase("no", "否"), Phrase("unknown", "未知")
PRIOR = Phrase("prior", "先验")
RANGE = Phrase("could still reach", "可能范围")
VALUE = Phrase("value", "当前值")
INTERVAL = Phrase("[Bel, Pl]", "信任区间 [Bel, Pl]")
CONFLICT = Phrase("conflict {k}", "冲突 {k}")
SUPPORTS = Phrase("supports", "支持")
OPPOSES = Phrase("opposes", "反对")
THICKER = Phrase("thicker is stronger", "越粗越强")
IDLE = Phrase("no effect now", "暂无作用")
NEGATED = Phrase("NOT", "非")
ASK_NEXT = Phrase("ask next", "建议先问")
MARKED = Phrase("the row that the arrows act on", "箭头所作用的一行")
EFFECT_ON = Phrase("Effect on {name}: {effect}", "对 {name} 的作用：{effect}")
CUT_OFF = Phrase("more lies behind: focus on it", "依据未画出，可聚焦查看")
MORE_ROWS = Phrase("and {count} more", "另有 {count} 项")
LEFT_OUT = Phrase(
    "{drawn} of {total} rules are drawn. Focus on a conclusion to see what lies behind it.",
    "共 {total} 条规则，已画出 {drawn} 条。聚焦某个结论可查看其依据。",
)

WATERFALL = Phrase("What moved {name}", "{name} 的变化来源")
NOTHING_KNOWN = Phrase("nothing known", "无任何证据")
OTHER_ANSWERS = Phrase("{count} other answers", "其余 {count} 个回答")
RESULT = Phrase("result", "结果")

EH_LINE = Phrase("EH line of {rule}", "{rule} 的 EH 折线")
