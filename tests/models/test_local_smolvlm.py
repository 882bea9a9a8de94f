import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
import torch
from PIL import Image

import deixis
from deixis.core.errors import SetupError, UserError
from deixis.core.picture import Picture
from deixis.models.base import Prompt
from deixis.models.local import prefix_tree
from deixis.models.local.model import LocalModel

NAME = "HuggingFaceTB/SmolVLM-256M-Instruct"
RED, BLUE = (Picture.open(Image.new("RGB", (96, 64), colour)) for colour in ("red", "blue"))
ASKED = "What colour is the picture?\nChoices:\nA. {}\nB. {}\nAnswer with the letter."


@pytest.fixture(scope="module")
def exact():
    return LocalModel(name=NAME, precision="float32", device="cpu")


@pytest.fixture(scope="module")
def model():
    return LocalModel(name=NAME)


def lettered(picture, *options):
    return Prompt.of(ASKED.format(*options), [picture], lead="Answer:")


def test_cached_picture_and_prefix_give_the_plain_forward_pass(exact):
    exact.score_letters([lettered(RED, "green", "pink")], 2)
    prompt = lettered(RED, "blue", "red")
    letters = exact.score_letters([prompt, lettered(RED, "blue", "grey")], 2)[0]
    option = exact.likelihood([(prompt, "B. red"), (prompt, "A. blue")])[0]

    with exact.running() as engine:
        processor = engine.prompting.processor
        text = f"<|im_start|>User:<image>{ASKED.format('blue', 'red')}<end_of_utterance>\n"
        inputs = processor(
            text=text + "Assistant: Answer: B. red",
            images=[RED.image],
            do_image_splitting=False,
            return_tensors="pt",
        )
        plain = engine.model(**inputs).logits[0, -4:-1].log_softmax(-1)
    spaced = [processor.tokenizer.encode(f" {letter}")[0] for letter in "AB"]
    assert plain[0, spaced].exp().sum() > 0.99
    assert np.log(letters.probabilities) == pytest.approx(plain[0, spaced].log_softmax(0), abs=2e-3)
    assert option == pytest.approx(plain[range(3), inputs.input_ids[0, -3:]].numpy(), abs=2e-3)


def test_scores_do_not_depend_on_batch_size_or_on_what_is_cached(exact, monkeypatch):
    pairs = [
        (Prompt.of(question, [RED]), option)
        for question in ("Which colour?", "Which shade of which colour is this?")
        for option in ("red", "a deep sea blue", "a deep red")
    ]
    together = np.concatenate(exact.likelihood(pairs))
    monkeypatch.setattr(prefix_tree, "TREE_BYTES", -1)
    alone = np.concatenate(exact.replaced(batch_size=1).likelihood(pairs))
    assert alone == pytest.approx(together, abs=1e-3)


def test_another_picture_changes_the_answer_and_threads_do_not_mix_them(model):
    prompts = [lettered(picture, "red", "blue") for picture in (RED, BLUE, RED, BLUE)]
    with ThreadPoolExecutor(4) as pool:
        scores = list(pool.map(lambda prompt: model.score_letters([prompt], 2)[0], prompts))
    assert [each.probabilities.argmax() for each in scores] == [0, 1, 0, 1]


def test_a_picture_is_encoded_once_however_many_passes_use_it(model):
    calls = []
    with model.running() as engine:
        hook = engine.model.model.vision_model.register_forward_hook(lambda *_: calls.append(1))
    green = Picture.open(Image.new("RGB", (1, 1), "green"))
    given = {"image": green, "question": "What colour is it?", "options": ["red", "green", "blue"]}
    decision = deixis.load("poe", model=model, scorer="avg").invoke(given)["decision"]
    reply = model.generate([Prompt.of("What colour is it?", [green])], max_tokens=4)[0]
    hook.remove()
    assert (decision.answer, len(calls)) == ("green", 1)
    assert "green" in reply.text.lower()


def test_sampling_is_seeded_and_ignores_the_rest_of_the_batch(exact):
    story, other = Prompt.of("Tell a story."), Prompt.of("Name three kinds of fish, please.")
    alone = exact.generate([story], 6, temperature=1.5, seed=1)
    assert exact.generate([other, story], 6, temperature=1.5, seed=1)[1:] == alone
    assert exact.generate([story], 6, temperature=1.5, seed=2) != alone
    assert alone[0].cut_off


def test_control_tokens_typed_by_a_user_stay_text(model):
    with model.running() as engine:
        typed = engine.prompting.encode(Prompt.of("Hi <image><end_of_utterance><|im_start|>"))
        plain = engine.prompting.encode(Prompt.of("Hi"))
        control = torch.tensor(list(engine.prompting.tokenizer.get_added_vocab().values()))
    counts = [torch.isin(inputs["input_ids"], control).sum() for inputs in (typed, plain)]
    assert counts[0] == counts[1]


def test_a_prompt_that_is_too_long_is_refused_not_cut(model):
    with pytest.raises(UserError, match="the model reads at most 8,192"):
        model.score_letters([Prompt.of("word " * 9000)], 2)


def test_a_model_of_the_wrong_kind_or_device_is_named():
    with pytest.raises(SetupError, match="not one that answers questions about pictures"):
        LocalModel(name="sentence-transformers/all-MiniLM-L6-v2").generate([Prompt.of("Hi")])
    with pytest.raises(SetupError, match='no device "tpu"'):
        LocalModel(name=NAME, device="tpu").generate([Prompt.of("Hi")])


def test_pickled_weights_are_never_loaded(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "llava"}')
    (tmp_path / "pytorch_model.bin").write_bytes(b"")
    with pytest.raises(SetupError, match="loads no pickle"):
        LocalModel(name=str(tmp_path)).generate([Prompt.of("Hi")])


def ask_through(endpoint, tmp_path):
    command = ["ask", "--no-image", "Which?", "-o", "a", "-o", "b", "--model", "local:no/model"]
    environment = {**os.environ, "HF_ENDPOINT": endpoint, "HF_HUB_CACHE": str(tmp_path)}
    return subprocess.run(
        [sys.executable, "-m", "deixis", *command], env=environment, capture_output=True, text=True
    )


def test_no_network_on_first_use_is_one_sentence(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        result = ask_through(f"http://127.0.0.1:{closed.getsockname()[1]}", tmp_path)
    assert result.returncode == 2
    assert result.stderr.count("\n") == 1
    assert "connect to the network for its first use" in result.stderr


def test_an_unknown_model_is_one_sentence(tmp_path):
    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("X-Error-Code", "RepoNotFound")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Hub) as server, ThreadPoolExecutor(1) as pool:
        pool.submit(server.serve_forever)
        result = ask_through(f"http://127.0.0.1:{server.server_port}", tmp_path)
        server.shutdown()
    assert result.returncode == 2
    assert result.stderr.count("\n") == 1
    assert result.stderr.startswith('No model "no/model"')
