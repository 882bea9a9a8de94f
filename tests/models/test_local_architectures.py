import copy

import numpy as np
import pytest
import torch
import transformers as tf
from PIL import Image
from transformers.masking_utils import sdpa_mask

import deixis
from deixis.core.errors import SetupError, UserError
from deixis.core.picture import Picture
from deixis.models.base import Prompt
from deixis.models.hub import pretrained
from deixis.models.local import attention, widening
from deixis.models.local.model import LocalModel
from tests.models import tiny_architectures

OPTIONS = ["a cat", "two very large dogs on a lawn", "yes"]


def noise(seed):
    pixels = np.random.default_rng(seed).integers(0, 255, (40, 56, 3), np.uint8)
    return Picture.open(Image.fromarray(pixels))


@pytest.fixture(scope="module", params=tiny_architectures.ARCHITECTURES)
def model(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    tiny_architectures.save(request.param, folder)
    return LocalModel(name=str(folder), precision="float32", device="cpu")


@pytest.fixture(scope="module")
def plain(model):
    """A second copy, which no cache or fast path has touched."""
    return tf.AutoModelForImageTextToText.from_pretrained(model.name).eval()


def own_loss(model, plain, prompt, text):
    with model.running() as engine:
        inputs = engine.prompting.encode(prompt)
        reply = torch.tensor([engine.prompting.reply_ids(prompt, text)])
        if engine.prompting.encoder_decoder:
            return plain(**inputs, labels=reply).loss.item()
        labels = torch.cat([torch.full_like(inputs["input_ids"], -100), reply], dim=1)
        inputs["input_ids"] = torch.cat([inputs["input_ids"], reply], dim=1)
        for key in {"attention_mask", "token_type_ids", "mm_token_type_ids"} & inputs.keys():
            one = key == "attention_mask" or plain.config.model_type == "paligemma"
            inputs[key] = torch.cat([inputs[key], torch.full_like(reply, one)], dim=1)
        if (seen := inputs.get("cross_attention_mask")) is not None:
            inputs["cross_attention_mask"] = torch.cat([seen, *[seen[:, -1:]] * reply.shape[1]], 1)
        plain.base_model.rope_deltas = None
        return plain(**inputs, labels=labels).loss.item()


def test_likelihood_of_batched_options_is_the_models_own_loss(model, plain):
    prompts = [Prompt.of("What is this?", [noise(0)]), Prompt.of("And what is it?", [noise(0)])]
    pairs = [
        (prompt, option) for prompt in [*prompts, Prompt.of("No picture?")] for option in OPTIONS
    ]
    expected = [-own_loss(model, plain, *pair) for pair in pairs]
    assert [tokens.mean() for tokens in model.likelihood(pairs)] == pytest.approx(
        expected, abs=2e-4
    )


def test_letters_are_scored_as_the_first_token_of_the_reply(model, plain):
    prompt = Prompt.of("Which?\nA. cat\nB. dog", [noise(0)], lead="Answer:")
    expected = np.exp([-own_loss(model, plain, prompt, letter) for letter in "AB"])
    found = model.score_letters([prompt], 2)[0].probabilities
    assert found == pytest.approx(expected / expected.sum(), abs=2e-4)


def test_another_picture_changes_the_scores(model):
    pairs = [(Prompt.of("What is this?", [noise(seed)]), OPTIONS[1]) for seed in (1, 2, 1)]
    first, other, again = model.likelihood(pairs)
    assert np.abs(first - other).max() > 1e-3
    assert again == pytest.approx(first, abs=1e-5)


def test_generation_is_the_models_own(model, plain):
    prompts = [
        Prompt.of("Describe it.", [noise(0)]),
        Prompt.of("Say much more than that.", [noise(3)]),
    ]
    for prompt, reply in zip(prompts, model.generate(prompts, max_tokens=4), strict=True):
        with model.running() as engine:
            plain.base_model.rope_deltas = None
            written = plain.generate(**engine.prompting.encode(prompt), max_new_tokens=4)
            decoded = engine.prompting.tokenizer.decode(written[0, -4:], skip_special_tokens=True)
        assert reply.text == decoded.strip()


@pytest.mark.parametrize("scorer", ["mcp", "lm", "avg", "calibration", "channel"])
def test_every_method_runs_as_the_elimination_step(model, scorer):
    graph = deixis.load("poe", model=model, scorer=scorer)
    decision = graph.invoke({"image": noise(0), "question": "What?", "options": OPTIONS})[
        "decision"
    ]
    assert [step.name for step in decision.trace] == ["score", "eliminate", "repredict"]
    assert decision.selected[0] in decision.survivors


def test_several_pictures_work_or_are_refused(model, plain):
    prompt = Prompt.of("Alike?", [noise(0), noise(1)])
    if plain.config.model_type in ("blip-2", "instructblip", "git"):
        with pytest.raises(SetupError, match="several pictures"):
            model.need("several_pictures", "few-shot")
        with pytest.raises(UserError, match="takes one picture, not 2"):
            model.likelihood([(prompt, "yes")])
    else:
        expected = -own_loss(model, plain, prompt, "yes")
        assert model.likelihood([(prompt, "yes")])[0].mean() == pytest.approx(expected, abs=2e-4)


@pytest.mark.parametrize("model", ["idefics2", "llava"], indirect=True)
def test_the_faster_vision_attention_equals_the_fused_kernel(model, plain):
    tf.AttentionInterface.register(attention.NAME, attention.attend)
    tf.AttentionMaskInterface.register(attention.NAME, sdpa_mask)
    fast = copy.deepcopy(plain)
    fast.set_attn_implementation({"vision_config": attention.NAME})
    assert fast.config.vision_config._attn_implementation == attention.NAME
    # Pictures of two shapes, so that Idefics2 pads one and masks its padding.
    prompt = Prompt.of("Alike?", [noise(0), noise(1).crop((0, 0, 20, 40))])
    expected = own_loss(model, plain, prompt, "yes")
    assert own_loss(model, fast, prompt, "yes") == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("model", ["qwen2.5-vl", "qwen3-vl"], indirect=True)
def test_a_picture_is_encoded_once_for_all_its_options(model):
    with model.running() as engine:
        calls = []
        hook = engine.model.model.visual.patch_embed.register_forward_hook(
            lambda *_: calls.append(1)
        )
    model.likelihood([(Prompt.of("What is it?", [noise(9)]), each) for each in OPTIONS])
    hook.remove()
    assert calls == [1]


@pytest.mark.parametrize("model", ["gemma3"], indirect=True)
def test_gemma_is_never_given_float16_unasked(model, monkeypatch):
    monkeypatch.setattr(
        "deixis.models.local.model.pick_dtype",
        lambda _, precision: torch.float16 if precision == "auto" else getattr(torch, precision),
    )
    with model.replaced(precision="auto").running() as engine:
        assert engine.model.dtype == torch.float32


def test_a_package_that_a_model_needs_is_named_in_a_sentence(tmp_path):
    class Needy:
        @staticmethod
        def from_pretrained(*_, **__):
            raise ImportError("Package `num2words` is required to run SmolVLM processor.")

    (tmp_path / "model.safetensors").touch()
    with pytest.raises(SetupError, match="num2words"):
        pretrained(Needy, str(tmp_path))


@pytest.mark.parametrize(
    ("family", "large"), [("llama", False), ("llama", True), ("smollm3", True), ("qwen3", False)]
)
def test_a_model_of_text_alone_writes_and_scores_as_a_plain_pass_does(
    family, large, tmp_path, monkeypatch
):
    monkeypatch.setattr(widening, "LARGE", 0 if large else widening.LARGE)
    tokenizer = pretrained(tf.AutoTokenizer, "HuggingFaceTB/SmolLM2-360M-Instruct")
    tokenizer.chat_template = '{{ strftime_now("%d %B %Y") }}' + tokenizer.chat_template
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 4}
    heads = {"num_attention_heads": 2, "num_key_value_heads": 1, "initializer_range": 0.5}
    ids = {"vocab_size": len(tokenizer), "pad_token_id": 2, "bos_token_id": 1, "eos_token_id": 2}
    torch.manual_seed(0)
    config = tf.AutoConfig.for_model(family, **sizes, **heads, **ids)
    tf.AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).save_pretrained(tmp_path)
    plain = tf.AutoModelForCausalLM.from_pretrained(tmp_path, dtype=torch.float32)
    tokenizer.save_pretrained(tmp_path)
    model = LocalModel(name=str(tmp_path), precision="float32", device="cpu")
    prompts = [Prompt.of(text) for text in ("Name a colour.", "Name a large dog, please.", "Hi")]
    with model.running() as engine:
        inputs = [engine.prompting.encode(prompt) for prompt in prompts]
    assert tokenizer.decode(inputs[0]["input_ids"][0]).startswith("1 July 2025")
    written = [plain.generate(**each, max_new_tokens=6, do_sample=False)[0, -6:] for each in inputs]
    expected = [tokenizer.decode(each, skip_special_tokens=True).strip() for each in written]
    assert [reply.text for reply in model.generate(prompts, 6)] == expected
    (tokens,) = model.likelihood([(prompts[0], "deep red")])
    assert tokens.mean() == pytest.approx(-own_loss(model, plain, prompts[0], "deep red"), abs=2e-4)
    with pytest.raises(SetupError, match="reads only text"):
        model.generate([Prompt.of("What is it?", [noise(0)])])
