import json
import os
import pty
import subprocess
import sys

import pytest

from tests import toys

SOURCE = "open the door today"


def rows(run):
    return [json.loads(line) for line in run.stdout.splitlines()]


def test_one_text_prints_bare_lines(command, toy_generator):
    run = command("paraphrase", SOURCE, "-n", 1, "--change", "words", "--model", toy_generator)
    assert (run.returncode, run.stdout) == (0, "unlock the door today\n")


def test_a_shortfall_is_no_failure_and_stays_off_standard_output(command, toy_generator):
    run = command("paraphrase", "48213", "--model", toy_generator)
    assert (run.returncode, run.stdout) == (0, "")
    assert "0 of 3, nothing_to_reword" in run.stderr


def test_json_has_a_line_for_each_input_row_in_order(command, toy_generator):
    lines = [row["source"] for row in toys.sets()[0]] * 2 + ["", "Où est la gare ?", "x " * 3000]
    stdin = "\r\n".join(lines).encode()
    results = rows(
        command("paraphrase", "-i", "-", "--json", "--model", toy_generator, stdin=stdin)
    )
    assert [result["source"] for result in results] == lines
    assert [result["shortfall"] for result in results[-3:]] == ["empty", "not_english", "too_long"]
    assert all(result["paraphrases"] for result in results[:-3])
    assert results[:52] == results[52:104]


def test_keep_and_spans_reach_the_pipeline(command, toy_generator, tmp_path):
    row = {"text": SOURCE, "spans": [{"start": 14, "end": 19, "label": "time"}]}
    path = toys.write_jsonl(tmp_path / "a.jsonl", [row])
    flags = ["--keep", "open", "-n", 1, "--json", "--model", toy_generator]
    (result,) = rows(command("paraphrase", "--input", path, *flags))
    assert result["paraphrases"][0]["text"] == "today open the door"
    assert result["paraphrases"][0]["spans"] == [{"start": 0, "end": 5, "label": "time"}]


def test_explain_gives_each_draft_its_verdict(command, toy_generator):
    run = command("paraphrase", SOURCE, "--keep", "open", "--explain", "--model", toy_generator)
    lines = run.stdout.splitlines()
    assert any("kept" in line and "today open the door" in line for line in lines)
    assert any(
        "rejected" in line and "unlock the door today  [lost open]" in line for line in lines
    )


def test_a_pipe_is_answered_while_it_is_still_open(toy_generator):
    arguments = ["-m", "otherwords", "paraphrase", "-i", "-", "--json", "--model", toy_generator]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, *arguments], **pipes) as process:
        for text in (SOURCE, "no", "fix the box today"):
            process.stdin.write(text.encode() + b"\n")
            process.stdin.flush()
            assert json.loads(process.stdout.readline())["source"] == text
        process.stdout.close()  # as `head` does
        process.stdin.write(b"fix the gate today\n")
        process.stdin.flush()
        assert b"error" not in process.stderr.read().lower()
        assert process.wait() == 1


def test_a_terminal_gets_a_progress_bar(toy_generator, tmp_path):
    (tmp_path / "a.txt").write_text(f"{SOURCE}\n" * 3)
    arguments = ["paraphrase", "-i", tmp_path / "a.txt", "--json", "--model", toy_generator]
    screen, terminal = pty.openpty()
    printed = subprocess.check_output(
        [sys.executable, "-m", "otherwords", *arguments],
        stderr=terminal,
        env={**os.environ, "TERM": "xterm"},
    )
    assert b"3/3" in b"".join(iter(lambda: _drain(screen), b""))
    assert len([json.loads(line) for line in printed.splitlines()]) == 3
    os.close(terminal)
    os.close(screen)


def _drain(screen):
    os.set_blocking(screen, False)
    try:
        return os.read(screen, 65536)
    except BlockingIOError:
        return b""


def test_judge_scores_arguments_and_files(command, toy_judge, tmp_path):
    pairs = toys.labelled(toys.sets()[1])[:2]
    path = toys.write_jsonl(tmp_path / "a.jsonl", pairs)
    good, bad = rows(command("judge", "--input", path, "--json", "--model", toy_judge))
    assert list(good) == ["source", "target", "meaning"]
    assert good["meaning"] > 0.5 > bad["meaning"]
    single = command("judge", bad["source"], bad["target"], "--model", toy_judge)
    assert float(single.stdout) == pytest.approx(bad["meaning"], abs=0.006)


def test_train_stops_on_time_and_resumes(command, workshop, tmp_path):
    arguments = ["train", workshop.judge_recipe("roberta"), "-o", tmp_path]
    arguments += ["--set", "training.epochs=1"]
    assert "step 1 of 26. Add --resume" in command(*arguments, "--minutes", 1e-9).stderr
    assert "step 26 of 26." in command(*arguments, "--resume").stderr


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        (["paraphrase"], b"", "either as arguments or with --input"),
        (["paraphrase", "hi", "-i", "-"], b"", "either as arguments or with --input"),
        (["paraphrase", "hi", "-n", "1000000"], b"", "from 1 to 20"),
        (["paraphrase", "-i", "-", "-n", "0"], b"", "from 1 to 20"),
        (["paraphrase", "hi", "--threads", "0"], b"", "threads must be"),
        (["paraphrase", "hi", "--device", "tpu"], b"", "device must be"),
        (["paraphrase", "hi", "--model", "absent"], b"", "no model at 'absent'"),
        (["paraphrase", "caf\udce9"], b"", "not text"),
        (["paraphrase", "-i", "absent.txt"], b"", "Cannot read absent.txt"),
        (["paraphrase", "-i", "-"], b"\xff\xd8\xff\0", "standard input, line 1"),
        (["paraphrase", "-i", "-", "--encoding", "hex"], b"a", "not an encoding"),
        (["paraphrase", "-i", "-"], b'{"text": "a", "spans": [1]}', "line 1: write 'spans'"),
        (["judge", "only one"], b"", "Give two texts"),
    ],
)
def test_bad_input_gets_one_message_and_a_failing_exit(command, arguments, stdin, message):
    run = command(*arguments, stdin=stdin)
    assert (run.returncode, run.stdout, len(run.stderr.splitlines())) == (1, "", 1)
    assert message in run.stderr


def test_training_without_the_extra_names_it(command, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['torch'] = None")
    run = command("train", "judge", "-o", tmp_path / "out", PYTHONPATH=str(tmp_path))
    assert run.returncode == 1
    assert 'pip install ".[train]"' in run.stderr
