"""The library's messages, with their advice put for those who have no command line."""

import re

_REWORDED = {
    r"with --frame(, as in --frame \S+(?=\.))?": "in the frame",
    r"用 --frame ": "在识别框架中",
    r"Use --rule ": "Choose the rule ",
    r"用 --rule ": "选用 ",
    r" with --decimal point or --decimal comma": " (decimal): point or comma",
    r", or name its encoding with --encoding": "",
    r": --unknown NAME.*": ".",
}


def without_flags(message: str) -> str:
    for flag, words in _REWORDED.items():
        message = re.sub(flag, words, message)
    return message
