"""Pictures of a worked case, as SVG text: the network, a waterfall, and the EH lines of `prospector` rules.

A picture needs no style sheet, script or identifier, so several can stand in one page. Users' words stay text.
"""

from plausibly.drawing.network import network_svg
from plausibly.drawing.notations import rule_charts
from plausibly.drawing.waterfall import waterfall_svg

__all__ = ["network_svg", "rule_charts", "waterfall_svg"]
