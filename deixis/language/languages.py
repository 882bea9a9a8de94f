"""Which language a text is in, and what languages are called."""

from functools import cache

from deixis.core.text import printable

_CURRENT = {"iw": "he", "jw": "jv"}


def language_of(text: str) -> str | None:
    """Its ISO 639 code."""
    import pycld2

    letters = "".join(filter(str.isprintable, " ".join(printable(text).split())))
    code = pycld2.detect(letters, isPlainText=True, bestEffort=True)[2][0][1].split("-")[0]
    return None if code in ("un", "xx") else _CURRENT.get(code, code)


@cache
def language_names() -> dict[str, str]:
    """In English, by code."""
    import pycld2

    return {
        _CURRENT.get(code, code): name.replace("_", " ").title() for name, code in pycld2.LANGUAGES
    }


def language_name(code: str) -> str:
    return language_names().get(code, code)


def language_called(words: str) -> str | None:
    """The code for a code or an English name, or for its last word: "Creole"."""
    said = words.strip().casefold()
    names = {name.casefold(): code for code, name in language_names().items()}
    partly = next((code for name, code in names.items() if name.endswith(f" {said}")), None)
    return said if said in language_names() else names.get(said) or partly
