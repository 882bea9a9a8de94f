"""The Ask page: a question with its elimination steps, and a post before and after perturbing."""

from collections.abc import Iterator
from dataclasses import dataclass

from starlette.responses import FileResponse
from starlette.routing import Route

from deixis.agents.shopping.sources import DEMO
from deixis.core.decision import FAILURES, Decision
from deixis.core.errors import RunError, UserError
from deixis.core.picture import Picture
from deixis.graphs.choose import Choose
from deixis.graphs.perturb import Perturb
from deixis.graphs.triage import Triage
from deixis.tools.perturbations.text import highlighted
from deixis.web.endpoints import Data, Endpoints
from deixis.web.visit import Visit

MAX_POST = 10_000


@dataclass(frozen=True)
class AskPage:
    choose: Choose
    perturb: Perturb
    triage: Triage

    def routes(self, endpoints: Endpoints) -> list[Route]:
        return [
            endpoints.view("/api/ask/example", lambda visit: FileResponse(DEMO / "shop.png")),
            endpoints.action("/api/ask/question", self.question),
            endpoints.action("/api/ask/perturb", self.perturbed),
        ]

    def question(self, visit: Visit) -> Iterator[Data]:
        options = [line for line in visit.text("options").splitlines() if line.strip()]
        if len(options) < 2:
            raise UserError("Give at least two options, one on each line.")
        given = {"question": visit.text("question"), "options": options}
        out = self.choose.compiled.invoke({**given, "image": visit.picture("picture")})
        yield {"decision": _shown(out["decision"])}

    def perturbed(self, visit: Visit) -> Iterator[Data]:
        text, picture = visit.text("text").strip(), visit.picture("picture")
        if not text:
            raise UserError("The post is empty: give its text.")
        if len(text) > MAX_POST:
            raise UserError(f"The post has {len(text):,} characters; the limit is {MAX_POST:,}.")
        before = self._triaged(text, picture)
        yield {"before": _shown(before)}
        how = {"kind": visit.text("kind"), "seed": visit.number("seed")}
        out = self.perturb.compiled.invoke({"text": text, "image": picture, **how})
        if out["perturbed"] is None:
            raise RunError(f"No perturbation passed its checks ({out['detail'].rstrip('.')}).")
        yield {"pieces": highlighted(text, out["perturbed"])}
        after = self._triaged(out["perturbed"], picture)
        yield {"after": _shown(after), "flipped": after.answer != before.answer}

    def _triaged(self, text: str, picture: Picture | None) -> Decision:
        # A scorer may shuffle the categories by the id, and both texts must see the same order.
        post = {"id": "asked", "text": text, "image": picture}
        decision: Decision = self.triage.compiled.invoke(post)["decision"]
        if decision.status == "unsure" and not decision.selected:
            raise UserError("Triage cannot read that post, so there is no answer to flip.")
        return decision


def _shown(decision: Decision) -> Data:
    if decision.status in FAILURES:
        raise RunError(f"There is no answer ({decision.status}). {decision.detail}")
    fields = decision.model_dump(include={"status", "candidates", "trace", "basis", "calibrated"})
    return {**fields, "answer": decision.answer, "index": decision.index}
