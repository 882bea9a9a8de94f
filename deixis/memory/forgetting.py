"""Erasing an author from what is kept beside the store: crisis conversations, and caches."""

import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from deixis.core.files import home
from deixis.core.post import Post, author_key
from deixis.language.tokens import ngrams, words
from deixis.memory.checkpoints import Checkpoints, State
from deixis.memory.duplicates import own_words, retweeted
from deixis.memory.store import Forgotten

RUN = 6
"""So many of a post's words in a row are a quotation of it."""


class Traces:
    """Tells whether a saved value names an author, or cites or quotes one of their posts."""

    def __init__(self, author: str, posts: Sequence[Post], others: Iterable[Post]) -> None:
        self._author = author_key(author)
        self._ids = {post.id for post in posts}
        texts = [words(own_words(post.text)) for post in posts]
        # "Need water" may be a whole post, but anyone might type it.
        self._runs = {
            run for text in texts if text[2:] for run in ngrams(text, min(RUN, len(text)))
        }
        self._name = tuple(words(self._author))
        self._lengths = {len(run) for run in (*self._runs, self._name) if run}
        handle = rf"@{re.escape(self._author)}(?![\w-]|\.\w)"
        self._handle = re.compile(handle if self._author else "(?!)")
        # What others have too is not this author's alone. "Harvey" may also be an event, and a
        # private desk may have its own post 1.
        for post in others:
            about = f"{post.event} {post.label.category if post.label else ''}".replace("_", " ")
            shared = self._runs_in(
                f"{post.author} {about} {self._handle.sub('', post.text.casefold())}"
            )
            self._runs -= shared
            self._name = () if self._name in shared else self._name
            self._ids.discard(post.id)

    def _runs_in(self, text: str) -> set[tuple[str, ...]]:
        said = words(own_words(text))
        return {run for length in self._lengths for run in ngrams(said, length)}

    def in_text(self, text: str, is_reply: bool = False) -> bool:
        runs = self._runs_in(text)
        # A reply writes a one-word name with its @, so there the bare word is an ordinary one.
        named = self._name in runs and not (is_reply and " " not in self._author)
        return (
            named
            or bool(self._handle.search(text.casefold()))
            or not self._ids.isdisjoint(re.findall(r"\[([^\[\]]+)\]", text))
            or not self._runs.isdisjoint(runs)
        )

    def in_turn(self, turn: dict[str, Any]) -> bool:
        mentions = not self._ids.isdisjoint(turn["mentioned"])
        return mentions or self.in_text(turn["user"]) or self.in_text(turn["reply"], is_reply=True)

    def cleaned(self, state: State) -> State | None:
        """A conversation without them, or None if it holds none."""
        history, memory = state.get("history", []), dict(state.get("memory", {}))
        turns = [turn for turn in history if not self.in_turn(turn)]
        memory["pasted"] = [
            entry
            for entry in memory.get("pasted", [])
            if entry["id"] not in self._ids and not self.in_text(entry["text"])
        ]
        for name in ("numbers", "undo"):
            if name in memory:
                kept = memory[name].items()
                memory[name] = {k: v for k, v in kept if self._ids.isdisjoint([k, str(v)])}
        if turns == history and all(memory[k] == v for k, v in state.get("memory", {}).items()):
            return None
        # The last search, reply and question repeat the words of a turn, so they go as well.
        memory = {k: v for k, v in memory.items() if k not in ("selection", "attached")}
        return {"agent": state["agent"], "history": turns, "memory": memory}


def scrub_conversations(
    checkpoints: Checkpoints, author: str, posts: Sequence[Post], others: Iterable[Post]
) -> Forgotten:
    """Erase what cites or quotes some posts, and with an `author` what names them or was pasted
    as theirs. `others` are the posts that stay."""
    pasted = [
        Post(id=entry["id"], text=entry["text"])
        for _, state in _at_the_desk(checkpoints)
        for entry in _pasted(state)
        if author and author_key(author) in (author_key(entry["author"]), retweeted(entry["text"]))
    ]
    erased = Forgotten(post.id for post in posts)
    if posts or pasted:
        traces = Traces(author, [*posts, *pasted], others)
        for thread, state in _at_the_desk(checkpoints):
            if clean := traces.cleaned(state):
                photos = [{e["picture"] for e in _pasted(each)} - {None} for each in (state, clean)]
                checkpoints.discard(thread, photos[0] - photos[1])
                checkpoints.save(thread, clean)
                erased.conversations += 1
                erased.turns += len(state.get("history", [])) - len(clean["history"])
                erased.pasted += len(_pasted(state)) - len(_pasted(clean))
            checkpoints.prune(thread)
    # Also when there is nothing left to find, as the last run may have been killed before this.
    checkpoints.compact()
    return erased


def _at_the_desk(checkpoints: Checkpoints) -> Iterator[tuple[str, State]]:
    """Each crisis conversation, locked for as long as the caller holds it."""
    for thread in checkpoints.threads():
        with checkpoints.locked(thread):
            if (state := checkpoints.load(thread)).get("agent") == "crisis":
                yield thread, state


def _pasted(state: State) -> list[dict[str, Any]]:
    return list(state.get("memory", {}).get("pasted", []))


def clear_caches() -> None:
    """A cache's keys are hashes, so nothing tells whose post an entry came from."""
    if (folder := home() / "cache").exists():
        shutil.rmtree(folder)
