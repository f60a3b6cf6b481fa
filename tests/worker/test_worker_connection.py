"""The worker's connection, driven as web/site/worker.js drives it."""

import json

import numpy as np
import pytest

from knnviz.knn.search import capabilities
from knnviz.session.figure_encoder import FigureEncoder
from knnviz.worker import layer_queue
from knnviz.worker.connection import Connection
from knnviz.worker.opening import build_opening_json


class WorkerDriver:
    def __init__(self, stored_session=None):
        self.view_models, self.chunks, self.sequence_number = {}, [], 0
        hello = json.dumps({"ticket": "", "tab": "tab", "storedSession": stored_session})
        self.connection = Connection(
            hello, lambda text: self.view_models.update(json.loads(text)), self.chunks.append
        )

    def send_message(self, attachment=b"", **fields):
        self.connection.receive_message(json.dumps(fields), attachment)

    def send_action(self, action_type, file=b"", **fields):
        self.sequence_number += 1
        self.send_message(
            file,
            type="action",
            sequenceNumber=self.sequence_number,
            action={"type": action_type, **fields},
            fileId="upload" if file else None,
        )

    def get_next_job(self):
        return json.loads(self.connection.encode_next_job())

    def run_jobs(self):
        """Return the kind of each job that ran."""
        kinds = []
        while job := self.get_next_job():
            kinds.append(job["kind"])
            self.connection.run_next_job()
        return kinds

    def send_viewport(self):
        viewport_key = self.view_models["figure"]["viewportKey"]
        self.send_action("set_viewport", viewportKey=viewport_key, box=[0, 100, 0, 100])


def generate_csv(row_count, feature_count):
    rows = np.random.default_rng(0).integers(100, size=(row_count, feature_count))
    header = ",".join([*(f"x{index}" for index in range(feature_count)), "label"])
    lines = (",".join([*map(str, row), "ab"[int(row[0] > row[1])]]) for row in rows)
    return "\n".join([header, *lines]).encode()


@pytest.fixture
def driver():
    driver = WorkerDriver()
    driver.run_jobs()
    return driver


def test_opening_is_the_first_state_of_a_session_and_restores_to_it(driver):
    opening = json.loads(build_opening_json())["update"]
    assert opening["regions"]["version"] == opening["answer"]["regionsVersion"]
    stored = {"settings": opening["sessionState"]["settings"], "snapshots": opening["snapshots"]}
    restored = WorkerDriver(stored)
    restored.run_jobs()
    for view_models in (driver.view_models, restored.view_models):
        for name in ("table", "snapshots", "workSummary"):
            assert view_models[name] == opening[name]
        assert view_models["answer"]["steps"] == opening["answer"]["steps"]


def test_queued_actions_are_one_job(driver):
    for k in (2, 3, 4):
        driver.send_action("set_k", k=k)
    assert driver.get_next_job()["sequenceNumber"] == 3
    assert driver.run_jobs() == ["action"]
    assert driver.view_models["sessionState"]["k"] == 4


@pytest.mark.parametrize("feature_count", [2, 3])
def test_layers_are_identical_if_an_action_follows_each_slice(monkeypatch, feature_count):
    monkeypatch.setattr(capabilities, "HAS_THREADS", False)
    results = []
    for slice_seconds in (np.inf, 0):
        monkeypatch.setattr(layer_queue, "SLICE_SECONDS", slice_seconds)
        driver = WorkerDriver()
        driver.send_action("open_file", generate_csv(300, feature_count), fileName="table.csv")
        driver.run_jobs()
        driver.send_viewport()
        job_count = 0
        while driver.get_next_job():
            job_count += 1
            driver.connection.run_next_job()
            driver.send_action("set_open_panel", panel="table")
            assert driver.get_next_job()["kind"] == "action"
            driver.connection.run_next_job()
        results.append((job_count, driver.view_models["regions"]["styleIndices"]))
    (unsliced_count, expected), (sliced_count, actual) = results
    assert sliced_count > unsliced_count
    assert actual == expected


def test_failed_layer_does_not_block_the_others(driver, monkeypatch):
    def raise_memory_error(*_):
        raise MemoryError

    monkeypatch.setattr(FigureEncoder, "_build_regions", raise_memory_error)
    driver.send_viewport()
    driver.run_jobs()
    assert "regions" not in driver.view_models
    assert driver.view_models["scores"]


def test_download_excludes_a_later_action(driver):
    driver.send_message(type="download", kind="table")
    driver.send_action("open_sample", key="iris")
    driver.run_jobs()
    assert b"setosa" not in b"".join(driver.chunks)
    assert driver.view_models["download"]["fileName"] == "Movies.csv"


def test_offline_page_without_its_assets_is_an_error(driver):
    driver.send_message(type="download", kind="page")
    driver.run_jobs()
    assert "could not be loaded" in driver.view_models["download"]["error"]
