import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from deixis.configs.command_line import Options, common_options
from deixis.core.errors import RunError, UserError

if TYPE_CHECKING:
    from deixis.core.decision import Decision


@click.command()
@click.argument("image", required=False)
@click.argument("question", required=False)
@click.option("-o", "--option", "texts", multiple=True, help="One possible answer. Give several.")
@click.option(
    "--method",
    default="default",
    help="poe, conformal, mcp, reasoning, lm, avg, calibration or channel.",
)
@click.option("--hint", default="", help="Text that goes with the question.")
@click.option("--no-image", is_flag=True, help="Ask without a picture, and give only QUESTION.")
@common_options
def command(
    options: Options,
    image: str | None,
    question: str | None,
    texts: tuple[str, ...],
    method: str,
    hint: str,
    no_image: bool,
) -> None:
    """Answer a multiple-choice question about a picture.

    On a terminal, it asks for whatever is missing.
    """
    from deixis.core.decision import FAILURES
    from deixis.core.picture import Picture
    from deixis.graphs.choose import Choose
    from deixis.graphs.methods import method_config

    with method_config(options.configure, method) as config:
        graph = config.part("graph", Choose, "choose")
    picture = None
    if no_image:
        if question is not None:
            raise UserError("With --no-image, give the question alone.")
        question = image
    else:
        # A file dragged onto a terminal arrives in quotes.
        image = _prompt("Picture file").strip("'\" ") if image is None else image
        picture = Picture.open(image if "://" in image else Path(image).expanduser())
    question = _prompt("Question") if question is None else question
    choices = list(texts) or _prompt_for_options()
    given = {"image": picture, "question": question, "options": choices, "hint": hint}
    decision = graph.compiled.invoke(given)["decision"]
    listed = [
        candidate.model_dump(include={"text", "probability", "eliminated"})
        for candidate in decision.candidates
    ]
    about = decision.model_dump(include={"status", "basis", "calibrated", "detail", "usage"})
    result = {"answer": decision.answer, "index": decision.index, **about, "options": listed}
    if options.json or decision.status not in FAILURES:
        options.emit(result, _in_words(decision))
    if decision.status in FAILURES:
        raise RunError(f"No answer ({decision.status}): {decision.detail}")


def _prompt(label: str, default: str | None = None) -> str:
    if not sys.stdin.isatty():
        raise UserError(
            "Give a picture, a question and options: deixis ask IMAGE QUESTION -o A -o B"
        )
    return str(click.prompt(label, default=default, show_default=False, err=True))


def _prompt_for_options() -> list[str]:
    texts = [_prompt("Option 1"), _prompt("Option 2")]
    while text := _prompt(f"Option {len(texts) + 1} (Enter if there are no more)", "").strip():
        texts.append(text)
    return texts


def _in_words(decision: "Decision") -> str:
    doubt = f" (unsure: {len(decision.survivors)} options remain)"
    lines = [
        f"{each.probability:7.1%}  {each.text}{'  (eliminated)' if each.eliminated else ''}"
        for each in decision.candidates
    ]
    if len(decision.trace) > 1 and not decision.calibrated:
        lines.append("The cut-off is a default, which guarantees nothing on your questions.")
    return "\n".join([f"{decision.answer}{doubt if decision.status == 'unsure' else ''}", *lines])
