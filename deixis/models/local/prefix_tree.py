"""Running causal models so that no token is computed twice.

The rows of a batch form a tree in which a shared start, picture included, is one branch. Its new
tokens go through the model as a single sequence, without padding, under a mask that lets each see
only its ancestors. Tokens of recent calls stay in the tree with their keys and values.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, NamedTuple

import torch
from cachetools import LRUCache
from transformers import DynamicCache, StaticCache

from deixis.core.picture import Picture
from deixis.core.usage import spend
from deixis.models.base import Prompt, Reply
from deixis.models.local.engine import Engine, Row, sampler
from deixis.models.local.prompting import Prompting

FAMILIES = frozenset({"idefics2", "idefics3", "llama", "llava", "smollm3"})
"""Plain causal decoders, which take any picture as embeddings in place of placeholder tokens."""

TREE_BYTES = 128 * 2**20
PICTURES_KEPT = 64
PASS_TOKENS = 768
"""Attention grows with the square of a pass's length, so a pass takes no more rows after this."""


class Patch(NamedTuple):
    """One of the embeddings that stand for a picture."""

    key: tuple[str, int]
    embedding: torch.Tensor


Token = int | Patch


@dataclass(eq=False, slots=True)
class Node:
    position: int
    children: dict[Hashable, "Node"] = field(default_factory=dict)
    keys_values: torch.Tensor | None = None
    hidden: torch.Tensor | None = None


class PrefixTreeEngine(Engine):
    def __init__(self, model: Any, prompting: Prompting) -> None:
        self.model = model
        self.prompting = prompting
        # Logits in bfloat16 come in steps of 1/8, coarse enough to tie two options.
        self._head = model.get_output_embeddings().weight.float()
        self._features: LRUCache[str, torch.Tensor] = LRUCache(PICTURES_KEPT)
        self._forget()

    def log_probabilities(self, rows: Sequence[Row], batch_size: int) -> Iterator[torch.Tensor]:
        room = max((len(ids) for _, ids in rows), default=0)
        prompts = {prompt: self._tokens(prompt, room) for prompt in dict(rows)}
        waiting = [(prompts[prompt] + ids, len(ids) + 1) for prompt, ids in reversed(rows)]
        while waiting:
            if self._bytes > TREE_BYTES:
                self._forget()
            new: dict[Node, Token] = {}
            paths: list[list[Node]] = []
            wanted: list[int] = []
            try:
                while waiting and len(paths) < batch_size and len(new) < PASS_TOKENS:
                    tokens, last = waiting.pop()
                    paths.append(self._grow(tokens, new))
                    wanted.append(last)
                if new:
                    self._compute(paths, new)
            except BaseException:
                self._forget()  # The tree has nodes that were never computed.
                raise
            ends = [
                node.hidden for path, n in zip(paths, wanted, strict=True) for node in path[-n:]
            ]
            yield from (torch.stack(ends).float() @ self._head.T).log_softmax(-1).split(wanted)

    def generate(
        self, prompts: Sequence[Prompt], max_tokens: int, temperature: float, seed: int
    ) -> list[Reply]:
        """All replies grow in one sequence, after one copy of what their prompts start with."""
        rows = [self._tokens(prompt, max_tokens) for prompt in prompts]
        keys = [[t if isinstance(t, int) else t.key for t in row[:-1]] for row in rows]
        shared = len([*takewhile(lambda same: len({*same}) == 1, zip(*keys, strict=False))])
        spend(shared + sum(len(row) - shared for row in rows))
        size = shared + sum(len(row) - shared + max_tokens for row in rows)
        cache, owners = StaticCache(self.model.config, size), torch.full((size,), len(rows))
        filled = 0

        def read(tokens: Sequence[Token], own: Sequence[int], places: Sequence[int]) -> Any:
            nonlocal filled
            columns = torch.arange(filled, filled := filled + len(tokens))
            owners[columns] = torch.tensor(own)
            mine = (owners == owners[columns, None]) | (owners == -1)
            return self._run(tokens, mine & (torch.arange(size) <= columns[:, None]), places, cache)

        if shared:
            read(rows[0][:shared], [-1] * shared, range(shared))
        last = [
            read(row[shared:], [at] * (len(row) - shared), range(shared, len(row)))[-1]
            for at, row in enumerate(rows)
        ]
        hidden, going = torch.stack(last), list(range(len(rows)))
        jitters = [sampler(prompt, temperature, seed) for prompt in prompts]
        written: list[list[int]] = [[] for _ in rows]
        for step in range(max_tokens):
            for at, logits in zip(going, self.model.lm_head(hidden).float(), strict=True):
                written[at].append(int(jitters[at](logits).argmax()))
            going = [at for at in going if written[at][-1] not in self._ends]
            if not going or step == max_tokens - 1:
                break
            places = [len(rows[at]) + step for at in going]
            hidden = read([written[at][-1] for at in going], going, places)
        return [self._reply(ids, max_tokens) for ids in written]

    def clear(self) -> None:
        """Drop every cached picture and token."""
        self._features.clear()
        self._forget()

    def _forget(self) -> None:
        self._root = Node(-1)
        self._bytes = 0

    def _tokens(self, prompt: Prompt, room: int) -> list[Token]:
        ids = self.prompting.encode(prompt, room)["input_ids"][0].tolist()
        placeholder = getattr(self.model.config, "image_token_id", None)
        slots = [
            Patch((picture.digest, at), embedding)
            for picture in prompt.pictures
            for at, embedding in enumerate(self._encoded(picture))
        ]
        assert len(slots) == ids.count(placeholder), "the processor and the encoder disagree"
        filling = iter(slots)
        return [next(filling) if token == placeholder else token for token in ids]

    def _encoded(self, picture: Picture) -> torch.Tensor:
        features = self._features.get(picture.digest)
        if features is None:
            pixels = self._placed(self.prompting.pixels(picture))
            tiles = self.model.get_image_features(**pixels, return_dict=True).pooler_output
            features = torch.cat([tile.reshape(-1, tile.shape[-1]) for tile in tiles])
            self._features[picture.digest] = features
        return features

    def _embed(self, tokens: Sequence[Token]) -> torch.Tensor:
        ids = [token if isinstance(token, int) else 0 for token in tokens]
        embedded = self.model.get_input_embeddings()(torch.tensor(ids, device=self.model.device))
        for at, token in enumerate(tokens):
            if not isinstance(token, int):
                embedded[at] = token.embedding
        return embedded

    def _grow(self, tokens: Sequence[Token], new: dict[Node, Token]) -> list[Node]:
        """The nodes along `tokens`. Those that the tree lacked are added to it and to `new`."""
        node, path = self._root, []
        for token in tokens:
            key = token if isinstance(token, int) else token.key
            if key not in node.children:
                node.children[key] = Node(node.position + 1)
                new[node.children[key]] = token
            node = node.children[key]
            path.append(node)
        return path

    def _compute(self, paths: list[list[Node]], new: dict[Node, Token]) -> None:
        paths = [path for path in paths if path[-1] in new]
        known = list(dict.fromkeys(node for path in paths for node in path if node not in new))
        column = {node: at for at, node in enumerate([*known, *new])}
        sees = torch.zeros(len(new), len(column), dtype=torch.bool)
        for path in paths:
            columns = torch.tensor([column[node] for node in path])
            fresh = columns[columns >= len(known)]
            earlier = torch.ones(len(fresh), len(path), dtype=torch.bool).tril(
                len(path) - len(fresh)
            )
            sees[fresh[:, None] - len(known), columns] = earlier
        cache = DynamicCache()
        if known:
            # From token, layer, key or value, head, width.
            past = torch.stack([node.keys_values for node in known]).permute(1, 2, 3, 0, 4)
            for layer, (keys, values) in enumerate(past):
                cache.update(keys[None], values[None], layer)
        hidden = self._run(list(new.values()), sees, [node.position for node in new], cache)
        added = [
            torch.stack([layer.keys[0, :, len(known) :], layer.values[0, :, len(known) :]])
            for layer in cache.layers
        ]
        keys_values = torch.stack(added).permute(3, 0, 1, 2, 4).contiguous()
        for node, own, state in zip(new, keys_values, hidden, strict=True):
            node.keys_values, node.hidden = own, state
        self._bytes += keys_values.nbytes
        spend(len(new))

    def _run(
        self, tokens: Sequence[Token], sees: torch.Tensor, places: Sequence[int], cache: Any
    ) -> torch.Tensor:
        """The last hidden state of each token. `sees` says which columns of the cache it may."""
        embedded = self._embed(tokens)
        device, dtype = embedded.device, embedded.dtype
        mask = torch.zeros(sees.shape, dtype=dtype).masked_fill_(~sees, torch.finfo(dtype).min)
        return self.model.model(
            inputs_embeds=embedded[None],
            attention_mask=mask[None, None].to(device),
            position_ids=torch.tensor([list(places)], device=device),
            cache=cache,
            use_cache=True,
        ).last_hidden_state[0]
