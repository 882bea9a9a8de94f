"""From posts to their signals: their words, then the map, then their authors' earlier posts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from deixis.core.execution import Executor, LocalExecutor
from deixis.core.post import Post, author_key
from deixis.core.rows import column_key
from deixis.core.signals import Place, Signals, name_key
from deixis.memory.record import chunks
from deixis.memory.store import Store
from deixis.tools.triage.following import followed
from deixis.tools.triage.gazetteer import Gazetteer
from deixis.tools.triage.lessons import NOTE, Lessons
from deixis.tools.triage.reading import time_of
from deixis.tools.triage.signals import Assessment, SignalReader

BATCH = 64
BURST = 20


@dataclass
class Assessor:
    """For one run. It remembers the places that it has seen, to choose among namesakes."""

    reader: SignalReader
    gazetteer: Gazetteer | None
    store: Store | None
    executor: Executor = field(default_factory=LocalExecutor)
    _around: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def __call__(
        self, posts: Sequence[Post], histories: Sequence[Sequence[Post]]
    ) -> list[Assessment]:
        unread = [each for history in histories for each in history if each.signals is None]
        read = self._read({post.text for post in (*posts, *unread)})
        for post in posts:
            if names := [place.name for place in read[post.text].signals.places]:
                self._context(post.event).update(names)
        done: dict[tuple[str, str], Signals] = {}

        def known(post: Post) -> Post:
            signals = done.get((post.id, post.text)) or post.signals
            return replace(post, signals=signals or self._placed(post, read[post.text].signals, ()))

        found, together = {}, defaultdict[object, list[Post]](list)
        for at in sorted(range(len(posts)), key=lambda at: time_of(posts[at])):
            # Chats give only the minute, so posts of one time follow each other in their order.
            post = posts[at]
            burst = (
                together[author_key(post.author), post.time] if post.author and post.time else []
            )
            history = [*map(known, (*histories[at], *burst[-BURST:]))]
            burst.append(post)
            own = read[post.text]
            alone = replace(post, signals=self._placed(post, own.signals, history))
            matters = own.informative >= 0.5 or not own.readable
            done[post.id, post.text] = followed(alone, history, matters)
            found[at] = replace(own, signals=done[post.id, post.text])
        return [found[at] for at in range(len(posts))]

    def _read(self, texts: set[str]) -> dict[str, Assessment]:
        lessons = Lessons.read(self.store.note(NOTE) if self.store else None)
        work: Callable[[list[str]], list[Assessment]] = partial(self.reader.read, lessons=lessons)
        batches = self.executor.map(work, chunks(sorted(texts, key=lambda t: (len(t), t)), BATCH))
        return {text: each for batch, own in batches for text, each in zip(batch, own, strict=True)}

    def _context(self, event: str) -> Counter[str]:
        if (key := column_key(event)) not in self._around and self.store:
            self._around[key].update(self.store.places(event))
        return self._around[key]

    def _placed(self, post: Post, signals: Signals, history: Sequence[Post]) -> Signals:
        if not (signals.places or post.place):
            return signals
        theirs = (p.name for each in history if each.signals for p in each.signals.places)
        return placed(post, signals, self.gazetteer, self._context(post.event) + Counter(theirs))


def placed(
    post: Post, signals: Signals, gazetteer: Gazetteer | None, around: Mapping[str, int]
) -> Signals:
    """Signals with the post's own place, and with a point for each place that has one."""
    names, given = [place.name for place in signals.places], post.place
    if gazetteer:  # "#NebraskaStrong" is a slogan.
        names = [name for name in names if f"#{name}" not in post.text or gazetteer.knows(name)]
    if given and not given.point:
        # "12 Oak St, Springfield" is found by its town.
        names = [*filter(name_key, map(str.strip, given.name.split(","))), *names]
    places = list(map(Place, {name_key(name): name for name in names}.values()))
    if names and gazetteer:
        places = gazetteer.locate(names, around, given, signals.language)
    if given and given.point:
        # A source's own point wins, under its own name or else the text's most exact one.
        name = given.name or (places[0].name if places else "")
        others = [each for each in places if name_key(each.name) != name_key(name)]
        places = [replace(given, name=name), *others]
    return replace(signals, places=tuple(places))
