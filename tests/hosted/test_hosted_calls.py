"""Each real SDK against the loopback server: errors, retries, limits and fallbacks."""

import re
import socket
import sys
import time
import traceback
from email.utils import formatdate

import numpy as np
import pytest
from PIL import Image

import deixis
from deixis.core.errors import NoAnswer, RunError, SetupError, UserError
from deixis.core.fingerprint import fingerprint
from deixis.core.picture import Picture
from deixis.core.usage import metered
from deixis.models.base import Message, Prompt
from deixis.models.hosted import connection, messages
from tests.hosted.loopback import KEY, VARIABLES
from tests.hosted.protocols import Rejected, Said

HELLO = [Prompt.of("Say hello.")]
QUESTION = [Prompt.of('Which is "dog"?\nA. cat\nB. dog\nC. hen', lead="Answer:")]


def test_a_reply_comes_with_its_token_counts(build, provider):
    with metered() as usage:
        replies = build(provider).generate(HELLO * 3)
    assert [(reply.text, reply.failure) for reply in replies] == [("Hello.", None)] * 3
    assert (usage.input_tokens, usage.output_tokens) == (270, 30)


def test_a_lead_is_asked_for_and_left_out_of_the_reply(server, build, maker):
    server.script.append(Said("Tweet: roads are open"))
    turns = (Message("system", "Be brief."), Message("user", "Hi"), Message("assistant", "Hello"))
    prompt = Prompt((*turns, Message("user", "Write one.")), lead="Tweet:")
    assert build(maker).generate([prompt])[0].text == "roads are open"
    assert server.seen[0].text.endswith("Begin your reply with: Tweet:")


def test_equal_prompts_are_sampled_with_different_seeds(server, build):
    build("openai").generate(HELLO * 3, temperature=0.9, seed=7)
    assert sorted(seen.body["seed"] for seen in server.seen) == [7, 8, 9]
    assert {seen.body["temperature"] for seen in server.seen} == {0.9}


@pytest.mark.parametrize(
    ("fault", "status"),
    [
        ("refusal", "refused"),
        ("blocked", "refused"),
        ("length", "unparsable"),
        (Said("I notice A dog."), "unparsable"),
        (Said(""), "unparsable"),
        (Said('{"A": 10, "B": 90}'), "unparsable"),
        (500, "failed"),
        (400, "failed"),
        ("broken", "failed"),
    ],
    ids=str,
)
def test_no_usable_reply_is_a_status_and_never_a_guess(server, provider, fault, status):
    server.otherwise = lambda _: fault
    graph = deixis.load("choose", model=server.model(provider, retries=1), eliminator="lowest")
    decision = graph.invoke({"question": "Which?", "options": ["cat", "dog", "hen"]})["decision"]
    assert (decision.status, decision.answer) == (status, None)
    assert decision.detail
    assert KEY not in decision.model_dump_json()


def test_writing_reports_a_refusal_and_a_cut_off(server, build, maker):
    server.script.extend(["refusal", "length"])
    refused, cut, whole = build(maker, concurrency=1).generate(HELLO * 3)
    assert (refused.failure, cut.cut_off, whole.cut_off) == ("refused", True, False)


def test_a_prompt_blocked_with_an_error_is_a_refusal(server, build):
    server.script.append(Rejected(400, "Your request was rejected.", "content_policy_violation"))
    assert build("openai").generate(HELLO)[0].failure == "refused"


def test_passing_faults_are_retried(server, build, maker):
    model = build(maker, timeout=0.3, retries=20)
    server.script.extend([429, 500, 529, "hang", "broken", "html", "drop"])
    assert model.generate(HELLO)[0].text == "Hello."
    assert len(server.seen) >= 8


def test_the_sdk_adds_no_retries_of_its_own(server, build, maker):
    server.otherwise = lambda _: 503
    reply = build(maker, retries=2).generate(HELLO)[0]
    assert (reply.failure, len(server.seen)) == ("failed", 3)
    assert "HTTP 503: Something went wrong for [key]" in reply.text


def test_a_bad_request_is_not_repeated(server, build, maker):
    server.otherwise = lambda _: 400
    assert build(maker).generate(HELLO)[0].failure == "failed"
    assert len(server.seen) == 1


def test_retry_after_is_honoured_in_each_of_its_forms(server, build, maker, monkeypatch):
    waits = []
    monkeypatch.setattr("tenacity.nap.time", type("Clock", (), {"sleep": waits.append}))
    date = formatdate(time.time() + 100, usegmt=True)
    server.script.append(Rejected(429, "Slow down.", headers={"Retry-After": "7"}))
    server.script.append(Rejected(503, "Back soon.", headers={"Retry-After": date}))
    info = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "34s"}
    server.script.append(Rejected(429, "Quota exceeded.", details=[info]))
    assert build(maker).generate(HELLO)[0].text == "Hello."
    assert waits[0] == 7
    assert 50 < waits[1] <= 100
    assert waits[2] == pytest.approx(34 if maker == "google" else 0, abs=0.1)


def test_a_wait_of_hours_stops_the_run(server, build):
    server.script.append(Rejected(429, "Daily limit.", headers={"Retry-After": "7200"}))
    with pytest.raises(RunError, match="wait of 7,200 seconds"):
        build("openai").generate(HELLO)


def test_a_long_outage_stops_the_run_and_its_end_is_noticed(server, build, monkeypatch):
    monkeypatch.setattr(connection, "OUTAGE", 3)
    model = build("openai", retries=1, concurrency=1)
    server.otherwise = lambda _: 500
    with pytest.raises(RunError, match="3 calls in a row"):
        model.generate(HELLO * 9)
    assert len(server.seen) == 6
    server.reset()
    server.script.extend([None, 500])
    assert [reply.text for reply in model.generate(HELLO * 2)] == ["Hello."] * 2


def test_a_server_that_is_not_running_is_a_failure(build, maker):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        assert build(maker, base_url=url, retries=1).generate(HELLO)[0].failure == "failed"


def test_a_wrong_key_stops_at_once_and_is_not_repeated_back(server, build, maker, monkeypatch):
    wrong = "fake-key-that-is-wrong"
    for variable in VARIABLES:
        monkeypatch.setenv(variable, wrong)
    model = build(maker, fallbacks=["scripted"])
    with pytest.raises(SetupError, match=f"rejected: set {maker.upper()}_API_KEY") as raised:
        model.score_letters(QUESTION, 3)
    assert len(server.seen) == 1
    assert wrong not in "".join(traceback.format_exception(raised.value))


def test_a_missing_key_names_its_variable(server, build, monkeypatch):
    for provider in ("anthropic", "google"):
        monkeypatch.delenv(f"{provider.upper()}_API_KEY")
        with pytest.raises(SetupError, match=f"needs a key: set {provider.upper()}_API_KEY"):
            build(provider).generate(HELLO)
    with pytest.raises(SetupError, match="needs a key: set OTHER_KEY"):
        build("openai", key_variable="OTHER_KEY").generate(HELLO)
    assert not server.seen


def test_keys_are_read_as_people_set_them(server, build, monkeypatch):
    monkeypatch.delenv("GOOGLE_API_KEY")
    monkeypatch.setenv("GEMINI_API_KEY", f"{KEY}\r\n")
    assert build("google").generate(HELLO)[0].text == "Hello."
    monkeypatch.setenv("OPENAI_API_KEY", f"\u201c{KEY}\u201d")
    with pytest.raises(SetupError, match="copy it again"):
        build("openai").generate(HELLO)
    monkeypatch.delenv("OPENAI_API_KEY")
    assert build("compatible").generate(HELLO)[0].text == "Hello."


def test_a_missing_sdk_gives_its_install_command(build, maker, monkeypatch):
    model = build(maker)
    monkeypatch.setitem(sys.modules, model.integration[0], None)
    with pytest.raises(SetupError, match=rf"pip install .*\[{maker}\]"):
        model.generate(HELLO)


@pytest.mark.parametrize(
    ("provider", "error", "raised", "words"),
    [
        ("openai", Rejected(404, "No such model.", "model_not_found"), SetupError, "not found"),
        ("anthropic", Rejected(404, "model: x"), SetupError, "not found"),
        ("google", Rejected(404, "models/x is not found."), SetupError, "not found"),
        ("google", Rejected(403, "Permission denied."), SetupError, "not open to the key"),
        ("openai", Rejected(429, "Quota.", "insufficient_quota"), RunError, "no credit"),
        ("anthropic", Rejected(400, "Your credit balance is too low."), RunError, "no credit"),
        ("openai", Rejected(400, "Too long.", "context_length_exceeded"), UserError, "too long"),
        ("anthropic", Rejected(400, "prompt is too long: 300000 tokens"), UserError, "too long"),
        (
            "google",
            Rejected(400, "The input token count exceeds the maximum number of tokens allowed."),
            UserError,
            "too long",
        ),
    ],
)
def test_an_error_that_retries_cannot_mend_is_one_sentence(
    server, build, provider, error, raised, words
):
    server.otherwise = lambda _: error
    with pytest.raises(raised, match=words) as caught:
        build(provider).generate(HELLO)
    assert (type(caught.value), len(server.seen)) == (raised, 1)


@pytest.mark.parametrize(
    "settings",
    [
        {"options": {"api_key": KEY}},
        {"options": {"default_headers": {"Authorization": KEY}}},
        {"base_url": f"http://user:{KEY}@127.0.0.1/v1"},
        {"base_url": f"http://127.0.0.1/v1?key={KEY}"},
        {"key_variable": KEY},
        {"api_key": KEY},
    ],
)
def test_a_key_in_a_config_is_refused_without_being_shown(build, settings):
    with pytest.raises(SetupError) as raised:
        build("openai", **settings)
    assert KEY not in str(raised.value)


def test_the_sdks_variable_names_the_server(server, build, maker, monkeypatch):
    variable = {"google": "GOOGLE_GEMINI_BASE_URL"}.get(maker, f"{maker.upper()}_BASE_URL")
    monkeypatch.setenv(variable, server.model(maker)["base_url"])
    assert build(maker, base_url=None).base_url == server.model(maker)["base_url"]


def test_options_reach_the_request(server, build):
    build("openai", options={"temperature": 0.3, "top_p": 0.5}).generate(HELLO)
    assert (server.seen[0].body["temperature"], server.seen[0].body["top_p"]) == (0.3, 0.5)
    with pytest.raises(SetupError, match=r"options\.top_p"):
        build("openai", options={"top_p": "high"}).generate(HELLO)
    with pytest.raises(SetupError, match='Did you mean "reasoning_effort"'):
        build("openai", options={"reasoning_efort": "low"}).generate(HELLO)


def test_token_probabilities_are_the_servers(build):
    scores = build("openai").score_letters(QUESTION, 3)[0]
    assert scores.basis == "token_probabilities"
    assert scores.probabilities == pytest.approx(np.array([16, 80, 8]) / 104)


def test_ratings_are_held_to_a_schema(server, build, provider):
    scores = build(provider, scoring="ratings").score_letters(QUESTION, 3)[0]
    assert scores.basis == "ratings"
    assert scores.probabilities == pytest.approx(np.array([16, 80, 8]) / 104)
    assert "'required': ['A', 'B', 'C']" in str(server.seen[0].body)


def test_votes_are_counted(server, build, provider):
    server.script.extend(map(Said, ["B", "Answer: A", "**B**", "Hmm.", "B. dog"]))
    scores = build(provider, scoring="votes").score_letters(QUESTION, 3)[0]
    assert (scores.basis, scores.probabilities.tolist()) == ("votes", [0.25, 0.75, 0])


def test_a_model_that_cannot_rate_is_polled(server, build):
    server.script.extend([None, Said("Hens are birds that", ending="length")])
    server.otherwise = lambda _: Said("Answer: C")
    scores = build("compatible").score_letters(QUESTION, 3)[0]
    assert (scores.basis, scores.probabilities.tolist()) == ("votes", [0, 0, 1])


def test_a_reasoning_model_is_asked_for_ratings_and_given_room(server, build):
    assert build("openai", name="gpt-5.4").score_letters(QUESTION, 3)[0].basis == "ratings"
    assert len(server.seen) == 1
    assert server.seen[0].body["max_completion_tokens"] > 8192


@pytest.mark.parametrize(
    "settings", [{"name": "gpt-5.4-pro"}, {"options": {"use_responses_api": True}}], ids=str
)
def test_openais_responses_endpoint_is_read_alike(server, build, settings):
    model = build("openai", **settings)
    assert model.score_letters(QUESTION, 3)[0].probabilities.argmax() == 1
    assert server.seen[0].body["text"]["format"]["schema"]["required"] == ["A", "B", "C"]
    for fault, status in (("refusal", "refused"), ("blocked", "refused"), ("length", "unparsable")):
        server.script.append(fault)
        with pytest.raises(NoAnswer) as raised:
            model.score_letters(QUESTION, 3)
        assert raised.value.status == status


def test_a_rejected_parameter_is_left_out_from_then_on(server, build):
    model = build("openai", name="reasoning-model-under-another-name")
    assert model.score_letters(QUESTION, 3)[0].basis == "ratings"
    server.reset()
    assert model.score_letters(QUESTION, 3)[0].probabilities.argmax() == 1
    assert len(server.seen) == 1


def test_a_model_without_structured_output_is_still_asked_for_ratings(server, build):
    server.script.append(Rejected(400, "output_config.format: not supported for this model."))
    assert build("anthropic").score_letters(QUESTION, 3)[0].basis == "ratings"
    assert "output_config" not in server.seen[1].body


def test_asking_for_token_probabilities_that_do_not_exist_is_an_error(build):
    with pytest.raises(SetupError, match="gives no token probabilities"):
        build("google", scoring="token_probabilities")
    with pytest.raises(SetupError, match="gives no token probabilities"):
        build("compatible", scoring="token_probabilities").score_letters(QUESTION, 3)


def test_a_method_that_needs_likelihoods_is_refused_when_the_graph_is_built(server, maker):
    with pytest.raises(SetupError, match="likelihood"):
        deixis.load("choose", model=server.model(maker), scorer="lm")


def test_concurrency_is_used_and_bounded(server, build):
    model = build("openai", concurrency=4)
    server.latency = 0.2
    model.score_letters(QUESTION * 2, 3)
    server.seen.clear()
    graph = deixis.load("choose", model=model, eliminator=None)
    graph.batch(
        [{"question": f"{n}?", "options": ["a", "b"]} for n in range(12)], {"max_concurrency": 12}
    )
    assert (server.most_in_flight, len(server.seen)) == (4, 12)


def test_the_rate_limit_spaces_requests(server, build):
    model = build("openai", requests_per_minute=600)
    model.connection  # noqa: B018  Importing the SDK takes longer than the requests do.
    start = time.monotonic()
    model.generate(HELLO * 6)
    assert all(seen.at - start >= 0.1 * n for n, seen in enumerate(server.seen))


def test_a_spent_budget_sends_nothing_more(server, build):
    with pytest.raises(RunError, match="token_budget of 250"):
        build("anthropic", token_budget=250, concurrency=1).generate(HELLO * 9)
    assert len(server.seen) == 3


def test_only_settings_that_change_results_change_the_identity(build):
    plain = fingerprint(build("openai"))
    limits = {"token_budget": 5, "concurrency": 2, "timeout": 3, "requests_per_minute": 9}
    assert fingerprint(build("openai", **limits)) == plain
    assert fingerprint(build("openai", scoring="votes")) != plain
    assert fingerprint(build("openai", name="gpt-4o")) != plain


def test_a_fallback_answers_when_the_model_fails_and_is_named(server, build):
    server.otherwise = lambda seen: 500 if seen.provider == "openai" else None
    model = build("openai", retries=0, fallbacks=[server.model("google"), "scripted"])
    scores = model.score_letters(QUESTION, 3)[0]
    assert scores.basis == "ratings from the fallback google:gemini-3.5-flash"
    assert model.generate(HELLO)[0].text == "Hello."
    server.otherwise = lambda _: 500
    assert model.generate(HELLO)[0].text == "OK."


def test_a_refusal_goes_to_a_fallback_only_on_request(server, build):
    server.otherwise = lambda _: "refusal"
    with pytest.raises(NoAnswer, match="refused"):
        build("openai", fallbacks=["scripted"]).score_letters(QUESTION, 3)
    model = build("openai", fallbacks=["scripted"], fall_back_on=["refused"])
    assert model.generate(HELLO)[0].text == "OK."


def test_a_large_noisy_picture_is_fitted(server, build, maker, noise):
    assert build(maker).generate([Prompt.of("What?", [noise])])[0].text == "Hello."
    assert [(seen.format, seen.size) for seen in server.seen[0].pictures] == [
        ("JPEG", (1568, 1176))
    ]


def test_many_pictures_are_scaled_to_fit_one_request(noise):
    fitted = messages.fitted([noise] * 20, 1568)
    assert len(fitted) == 20
    assert sum(map(len, fitted)) < 20_000_000 < 20 * len(messages.fitted([noise], 1568)[0])
    with pytest.raises(UserError, match="takes 100 at once"):
        messages.fitted([noise] * 101, 1568)


@pytest.fixture(scope="module")
def noise():
    pixels = np.random.default_rng(0).integers(0, 256, (1200, 1600, 3), np.uint8)
    return Picture.open(Image.fromarray(pixels))


def test_a_worker_keeps_to_its_share_of_the_budget_across_copies(server, build, monkeypatch):
    monkeypatch.setenv("DEIXIS_WORKERS", "2")
    build("openai", token_budget=401).generate(HELLO * 2)
    with pytest.raises(RunError, match="token_budget"):
        build("openai", token_budget=401).generate(HELLO)
        build("openai", token_budget=401).generate(HELLO)
    assert len(server.seen) == 3


@pytest.mark.parametrize(
    "text",
    [
        "<think>Maybe the answer is A. Hmm, wait.</think> B",
        "Maybe the answer is A.</think>\nB",
        "<think>\n\n</think>\n\nB",
        "The answer is B because dogs bark.",
        "B\n\nDogs bark, and a cat does not.",
        "B: dog",
        "dog",
        "ANSWER: B,",
        r"\boxed{B}",
        "<answer>B</answer>",
    ],
)
@pytest.mark.parametrize("scoring", ["token_probabilities", "votes"])
def test_an_answer_is_read_in_its_usual_forms_and_reasoning_is_not_it(server, build, text, scoring):
    server.otherwise = lambda _: Said(text, tokens=[*re.findall(r"\w+|\W", text), "<|im_end|>"])
    [scores] = build("openai", scoring=scoring, votes=1).score_letters(QUESTION, 3)
    assert scores.probabilities.tolist() == [0, 1, 0]


def test_reasoning_that_a_server_lists_among_the_tokens_is_passed_over(server, build):
    server.script.append(Said("B", tokens=["A", " seems", " wrong", ".", "B", "<|im_end|>"]))
    assert build("openai").score_letters(QUESTION, 3)[0].probabilities.tolist() == [0, 1, 0]


def test_a_model_of_ones_own_gets_a_length_that_ollama_knows_and_room_if_it_reasons(server, build):
    server.script.extend([Said("<think>Let me see", ending="length"), Said("<think>So</think> Hi")])
    model = build("compatible")
    assert [model.generate(HELLO, 20)[0].text for _ in range(2)] == ["Hi", "Hello."]
    assert [seen.body["max_tokens"] for seen in server.seen] == [20, 8212, 8212]


def test_a_server_that_refuses_the_older_name_for_length_is_asked_without_it(server, build):
    server.script.append(Rejected(400, "Unsupported parameter: 'max_tokens'."))
    assert build("compatible").generate(HELLO)[0].text == "Hello."
    assert ["max_tokens" in seen.body for seen in server.seen] == [True, False]


@pytest.mark.parametrize(
    "settings",
    [
        {"options": {"output_version": "responses/v1"}},
        {"options": {"truncation": "auto"}},
        {"options": {"include": ["reasoning.encrypted_content"]}},
        {"name": "codex-mini-latest"},
    ],
    ids=str,
)
def test_the_responses_route_is_never_asked_for_token_probabilities(server, build, settings):
    [scores] = build("openai", **settings).score_letters(QUESTION, 3)
    assert (scores.basis, scores.probabilities.argmax(), len(server.seen)) == ("ratings", 1, 1)


@pytest.mark.parametrize(
    ("maker", "message"),
    [
        ("anthropic", "You have reached your specified API usage limits."),
        ("google", "User location is not supported for the API use."),
    ],
)
def test_a_refusal_of_the_whole_account_stops_the_run(server, build, maker, message):
    server.script.append(Rejected(400, message))
    with pytest.raises(RunError, match="closed to this account"):
        build(maker).generate(HELLO)
