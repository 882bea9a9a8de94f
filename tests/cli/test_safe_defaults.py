"""The whole command, in the surroundings that break it."""

import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from PIL import Image

ASK = ("ask", "--no-image", "Is it a zebrafish?", "-o", "yes 🐟", "-o", "no", "--model", "scripted")
QUESTIONS = "question,choices,answer\n" + "".join(f"Barks {n}?,cat|dog,1\n" for n in range(200))


def run(*arguments, before="", **environment):
    code = f"{before}\nfrom deixis.cli.main import main\nmain()"
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, timeout=120)


@pytest.fixture
def langsmith():
    """A stand-in for the service, and the environment that sends traces to it."""
    posted = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"{}")

        def do_POST(self):
            posted.append(self.path)
            self.rfile.read(int(self.headers.get("content-length", 0)))
            self.do_GET()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        on = dict.fromkeys(
            ["LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING"], "true"
        )
        yield posted, on | {"LANGSMITH_ENDPOINT": url, "LANGSMITH_API_KEY": "none"}
        server.shutdown()


@pytest.mark.parametrize("traces", [False, True])
def test_the_command_traces_only_if_the_config_says_so(langsmith, traces):
    posted, environment = langsmith
    assert run(*ASK, *["--set", "tracing=true"] * traces, **environment).returncode == 0
    assert bool(posted) == traces


@pytest.mark.parametrize("serves", [False, True])
def test_a_program_traces_as_langchain_does_unless_it_is_the_server(langsmith, serves):
    posted, environment = langsmith
    code = (
        "from tests.web.harness import *; parts = light_parts()\n" + "create_app(parts)\n" * serves
    )
    code += "parts.choose.compiled.invoke({'question': 'Which?', 'options': ['cat', 'dog']})"
    subprocess.run([sys.executable, "-c", code], env=os.environ | environment, check=True)
    assert bool(posted) != serves


def test_an_emoji_goes_through_a_windows_pipe():
    done = run(*ASK, PYTHONIOENCODING="cp1252")
    assert (done.returncode, b"yes" in done.stdout) == (0, True)


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")
@pytest.mark.parametrize(("gigabytes", "code"), [(2, 0), (1, 2)])
def test_a_huge_transparent_picture_is_read_or_refused_in_a_sentence(tmp_path, gigabytes, code):
    Image.new("RGBA", (12_000, 12_000)).save(tmp_path / "huge.png", compress_level=1)
    cap = f"import resource; resource.setrlimit(resource.RLIMIT_AS, [{gigabytes} * 2**30] * 2)"
    done = run("ask", tmp_path / "huge.png", *ASK[2:], before=cap, OPENBLAS_NUM_THREADS="1")
    assert (done.returncode, b"Traceback" in done.stderr) == (code, False), done.stderr


def test_no_control_character_of_a_post_reaches_triages_output(cli, tmp_path):
    (tmp_path / "p.csv").write_text('id,text,note\n"1\u202e\t",Bridge \x1b[2J\u2066down,\x1b]0;x\n')
    flags = ("--model", "scripted", "--csv", tmp_path / "out.csv")
    said = cli("triage", tmp_path / "p.csv", *flags).output + (tmp_path / "out.csv").read_text()
    assert "Bridge" in said and not {*"\x1b\u202e\u2066"} & {*said}


def test_a_cut_off_score_cache_changes_no_figure(cli, tmp_path, home):
    (tmp_path / "q.csv").write_text(QUESTIONS)
    flags = (tmp_path / "q.csv", "--model", "scripted", "--set", "model.prefers={dog: 3}", "--json")
    cli("eval", "choice", *flags, "--out", tmp_path / "first")
    cache = home / "cache" / "scores.sqlite"
    os.truncate(cache, cache.stat().st_size // 2)
    assert cli("eval", "choice", *flags, "--out", tmp_path / "second").lines[0]["accuracy"] == 1


@pytest.mark.parametrize("grid", [(), ("--method", "mcp,poe")])
def test_a_run_in_which_every_row_failed_fails(cli, tmp_path, grid):
    (tmp_path / "q.csv").write_text("question,choices,answer,image\nWhich?,a|b,1,gone.png\n")
    flags = ("--model", "scripted", "--out", tmp_path, *grid)
    assert "Every row failed" in cli("eval", "choice", tmp_path / "q.csv", *flags, code=1).stderr
    assert (tmp_path / "report.html").exists()
