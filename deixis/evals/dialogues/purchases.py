"""What people typed in SIMMC 1, each turn put to a shop whose one item has just been shown."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from deixis.agents.conversation import Conversation
from deixis.agents.shopping.agent import ShoppingAgent
from deixis.core.errors import UserError
from deixis.core.scene import SceneObject
from deixis.core.tables import read_table
from deixis.evals.report import Report
from deixis.evals.runner import Case, Record, failure_rate, run_cases, sample, write_metrics
from deixis.evals.statistics import proportion_interval
from deixis.graphs.turn import Request
from deixis.language import kinds
from deixis.language.english import singular
from deixis.language.object_words import head_noun
from deixis.language.tokens import plain_words
from deixis.memory.checkpoints import SqliteCheckpoints

PRICE = 123.45


def read_cases(path: Path) -> list[Case]:
    cases = []
    for row in read_table(
        path, {"id": [], "text": [], "in_focus": [], "before": []}, required=["id", "text"]
    ):
        acts = row.extra.get("acts") or []
        sort = "other"
        if any(each["act"] == "REQUEST:ADD_TO_CART" for each in acts):
            sort = "purchase"
        elif any(each["act"].startswith("ASK") and each["attribute"] == "price" for each in acts):
            sort = "price"
        # The item is of the kind in focus, or else the first kind that the turn or the last names.
        said = map(singular, plain_words(f"{row.text('text')} {row.given('before')}"))
        named = next(filter(kinds.is_particular, said), "item")
        kind = singular(row.given("in_focus").lower()) or named
        cases.append(
            Case(row.text("id"), (row.text("text"), kind), {"sort": sort, "text": row.text("text")})
        )
    return cases


def _put(agent: ShoppingAgent, given: tuple[str, str]) -> Record:
    text, name = given
    facts = {"name": name, "price": PRICE, "currency": "$"}
    item = SceneObject(id=1, description=name, kind=head_noun(name), attributes=facts)
    chat = Conversation(agent, catalogue=[item])
    chat.carry_out(Request(tool="look_up", referents=[1]))
    reply = chat.send(text)
    at_once = bool(chat.context.cart.lines)
    if "yes" in reply.choices:
        chat.send("yes")
    bought = bool(chat.context.cart.lines)
    chat.delete()
    outcome = {"at_once": at_once, "bought": bought, "priced": str(PRICE) in reply.reply}
    return {"status": "answered", "prediction": reply.reply, **outcome}


def evaluate(
    agent: ShoppingAgent, data: Path, out: Path, split: str, limit: int | None, seed: int
) -> Record:
    path = data / f"simmc1_{split}.jsonl" if data.is_dir() else data
    if not path.is_file():
        raise UserError(f"{data} has no {path.name}.")
    with TemporaryDirectory() as folder:
        own = agent.replaced(checkpoints=SqliteCheckpoints(path=Path(folder, "db")))
        records = run_cases(partial(_put, own), sample(read_cases(path), limit, seed), out, agent)
    shares = {
        "purchases_made": ({"purchase"}, "bought"),
        "purchases_with_no_question": ({"purchase"}, "at_once"),
        "prices_given": ({"price"}, "priced"),
        "others_buying": ({"price", "other"}, "at_once"),
    }
    metrics: Record = {"n": len(records), "failure_rate": failure_rate(records), "intervals": {}}
    rows = []
    for name, (sorts, key) in shares.items():
        hits = [bool(each.get(key)) for each in records if each["sort"] in sorts]
        metrics[name] = sum(hits) / len(hits) if hits else None
        metrics["intervals"][name] = interval = proportion_interval(sum(hits), len(hits))
        rows.append({"": name, "share": metrics[name], "95%": interval, "n": len(hits)})
    report = Report("Purchases and prices")
    report.table("Shares", rows)
    report.save(out)
    return write_metrics(out, metrics | {"counts": {row[""]: row["n"] for row in rows}})
