"""Turning a prompt into the tokens and pixels that one family of models expects."""

import re
from typing import Any

from cachetools import LRUCache
from PIL import Image

from deixis.core.errors import SetupError, UserError
from deixis.core.picture import Picture
from deixis.models.base import Message, Prompt

ONE_PICTURE = frozenset({"blip-2", "instructblip", "git"})
LONGEST_SIDE = 2048


class Prompting:
    def __init__(self, processor: Any, config: Any, tiles: int) -> None:
        self.processor = processor
        self.sees = hasattr(processor, "image_processor")
        self.tokenizer = processor.tokenizer if self.sees else processor
        self.family: str = config.model_type
        self.chats = str(getattr(processor, "chat_template", None) or "")
        if self.chats and isinstance(processor.chat_template, str):
            # Today's date in the prompt would give one seed another reply each day.
            processor.chat_template = re.sub(r"strftime_now\(.*?\)", '"1 July 2025"', self.chats)
        text = config.get_text_config()
        self.encoder_decoder = bool(getattr(text, "is_encoder_decoder", False))
        # T5's positions are relative, so only memory limits it.
        self.limit: int = getattr(text, "max_position_embeddings", None) or 2048
        self.picture_options: dict[str, Any] = {}
        self._longest_side = LONGEST_SIDE
        if self.sees and hasattr(processor.image_processor, "do_image_splitting"):
            self.picture_options["do_image_splitting"] = bool(tiles)
        if self.family in ("idefics3", "smolvlm") and tiles is not True:
            # Tiles are resized anyway; this skips enlarging every picture to 2048 pixels.
            self.picture_options["do_resize"] = False
            tile = processor.image_processor.max_image_size["longest_edge"]
            self._longest_side = tiles * tile or LONGEST_SIDE
        markup = [t for t in self.tokenizer.get_added_vocab() if re.fullmatch(r"[<\[].+[>\]]", t)]
        self._markup = re.compile("|".join(map(re.escape, markup)) or "(?!)")
        self._fitted: LRUCache[str, Image.Image] = LRUCache(8)

    def encode(self, prompt: Prompt, room: int = 0) -> dict[str, Any]:
        """The model's inputs for one prompt, leaving `room` for tokens of the reply."""
        pictures = prompt.pictures
        if pictures and not self.sees:
            raise SetupError(
                f"A {self.family} model reads only text, and is not one that answers questions "
                "about pictures: try local:HuggingFaceTB/SmolVLM-500M-Instruct."
            )
        if len(pictures) > 1 and self.family in ONE_PICTURE:
            raise UserError(f"A {self.family} model takes one picture, not {len(pictures)}.")
        if not pictures and self.family in {*ONE_PICTURE, "paligemma"}:
            # These families were never trained without a picture, and some cannot run so.
            pictures = [Picture(Image.new("RGB", (64, 64), "white"))]
        text = self._chat(prompt) if self.chats else self._plain(prompt, len(pictures))
        has_start = bool(self.tokenizer.bos_token) and text.startswith(self.tokenizer.bos_token)
        images = self._nested([self.fit(picture) for picture in pictures])
        inputs = self.processor(
            text=[text],
            add_special_tokens=not has_start,
            return_tensors="pt",
            **({"images": images, **self.picture_options} if pictures else {}),
        )
        inputs = {key: value for key, value in inputs.items() if key != "labels"}
        if self.family == "git":
            # GIT continues the question, so the tokenizer's closing [SEP] must go.
            inputs = {
                "input_ids": inputs["input_ids"][:, :-1],
                "attention_mask": inputs["attention_mask"][:, :-1],
                "pixel_values": inputs["pixel_values"],
            }
        self._check_length(inputs["input_ids"].shape[1] + room, self.limit)
        if "qformer_input_ids" in inputs:
            self._check_length(inputs["qformer_input_ids"].shape[1], 512)
        return inputs

    def pixels(self, picture: Picture) -> dict[str, Any]:
        """The vision encoder's inputs for one picture."""
        images = self._nested([self.fit(picture)])
        return dict(
            self.processor.image_processor(images, return_tensors="pt", **self.picture_options)
        )

    def reply_ids(self, prompt: Prompt, text: str) -> list[int]:
        """The tokens of `text` as the start of the reply, where "A" and " A" differ."""
        text = self._as_text(text)
        if self.encoder_decoder:
            return list(self.tokenizer.encode(text, add_special_tokens=False))
        written = self._chat(prompt) if self.chats else ""
        new_line = self.family == "paligemma" or written.endswith("\n")
        anchor, gap = ("\n", "") if new_line else (":", " ")
        before = self.tokenizer.encode(anchor, add_special_tokens=False)
        together = self.tokenizer.encode(anchor + gap + text, add_special_tokens=False)
        if together[: len(before)] == before:
            return list(together[len(before) :])
        return list(self.tokenizer.encode(gap + text, add_special_tokens=False))

    def fit(self, picture: Picture) -> Image.Image:
        """A picture of a size that every processor handles quickly: not huge, and no sliver."""
        if picture.digest not in self._fitted:
            scale = min(1.0, self._longest_side / max(picture.size))
            least = max(16, round(max(picture.size) * scale / 32))
            width, height = (max(least, round(side * scale)) for side in picture.size)
            self._fitted[picture.digest] = picture.image.resize((width, height))
        return self._fitted[picture.digest]

    def _nested(self, images: list[Image.Image]) -> list[Any]:
        return images if self.family in ONE_PICTURE else [images]

    def _chat(self, prompt: Prompt) -> str:
        turns = [{"role": each.role, "content": self._content(each)} for each in prompt.messages]
        # Thoughts that come ahead of a reply would be scored in its place.
        options = {"enable_thinking": False} if "enable_thinking" in self.chats else {}
        text: str = self.processor.apply_chat_template(
            turns, add_generation_prompt=True, tokenize=False, **options
        )
        if prompt.lead:
            return text + ("" if text[-1].isspace() else " ") + self._as_text(prompt.lead)
        return text.rstrip(" ")

    def _content(self, message: Message) -> Any:
        if not self.sees:
            return self._as_text(message.text)
        return [
            {"type": "text", "text": self._as_text(each)}
            if isinstance(each, str)
            else {"type": "image"}
            for each in message.pieces() or [""]
        ]

    def _plain(self, prompt: Prompt, pictures: int) -> str:
        lines = [*(message.text for message in prompt.messages), prompt.lead or "Answer:"]
        text = self._as_text("\n".join(lines))
        if self.family in ONE_PICTURE or not pictures:
            return text
        return str(self.processor.image_token) * pictures + text

    def _as_text(self, text: str) -> str:
        """Break up the model's control tokens, so that a typed "<image>" stays text."""
        text = text.encode(errors="replace").decode()
        return self._markup.sub(lambda found: f"{found[0][0]} {found[0][1:]}", text)

    @staticmethod
    def _check_length(tokens: int, limit: int) -> None:
        if tokens > limit:
            raise UserError(
                f"The prompt needs {tokens:,} tokens, but the model reads at most {limit:,}: "
                "shorten the text, or use fewer pictures or examples."
            )
