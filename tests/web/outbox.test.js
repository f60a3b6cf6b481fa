import assert from "node:assert/strict";
import { beforeEach, describe, test } from "node:test";

import { COALESCED_ACTIONS } from "../../knnviz/web/transport/action_kinds.js";
import { DRAG_INTERVAL_MS, MAX_IN_FLIGHT, Outbox } from "../../knnviz/web/transport/outbox.js";

const OPEN_SAMPLE = { type: "open_sample", key: "iris" };

const createEdit = (text) => ({ type: "set_cells", cells: [[1, 0, text]] });
const createSetK = (k) => ({ type: "set_k", k });
const createDrag = (x) => ({ type: "move_query", point: [x, 0], isDragging: true });

let outbox;
let transmissions;
let enqueueCount;

beforeEach(() => {
  transmissions = [];
  enqueueCount = 0;
  outbox = new Outbox(
    (message, blob) => transmissions.push({ message, blob }),
    () => enqueueCount++,
  );
});

function receiveState(appliedSequenceNumber, { isFilePending = false } = {}) {
  outbox.acknowledgeActions({ appliedSequenceNumber, isFilePending });
}

function enqueueActions(...actions) {
  for (const action of actions) outbox.enqueueAction(action);
}

/** Return `[sequenceNumber, action]` for each message that was sent since the last call. */
function takeSent() {
  return transmissions.splice(0).map(({ message }) => [message.sequenceNumber, message.action]);
}

function listQueuedActions() {
  return outbox.queue.map(({ action }) => action);
}

describe("numbering", () => {
  test("actions are held until the first session state arrives", () => {
    enqueueActions(createEdit("a"));
    assert.deepEqual(takeSent(), []);
    receiveState(0);
    assert.deepEqual(takeSent(), [[1, createEdit("a")]]);
  });

  test("sequence numbers continue from the last applied action", () => {
    receiveState(41);
    enqueueActions(createEdit("a"), createEdit("b"));
    receiveState(42);
    enqueueActions(createEdit("c"));
    assert.deepEqual(takeSent(), [
      [42, createEdit("a")],
      [43, createEdit("b")],
      [44, createEdit("c")],
    ]);
  });

  test("a plain action's message has no file fields", () => {
    receiveState(0);
    enqueueActions(OPEN_SAMPLE);
    assert.deepEqual(JSON.parse(JSON.stringify(transmissions)), [
      { message: { type: "action", sequenceNumber: 1, action: OPEN_SAMPLE } },
    ]);
  });

  test("onEnqueue is called once for each action, sent or not", () => {
    enqueueActions(createSetK(1), createSetK(2));
    receiveState(0);
    enqueueActions(createSetK(3));
    assert.equal(enqueueCount, 3);
  });
});

describe("coalescing", () => {
  for (const type of COALESCED_ACTIONS) {
    test(`an unsent ${type} is replaced by the next one`, () => {
      enqueueActions({ type, marker: 1 }, { type, marker: 2 });
      assert.deepEqual(listQueuedActions(), [{ type, marker: 2 }]);
    });
  }

  test("edits are not coalesced", () => {
    enqueueActions(createEdit("a"), createEdit("b"));
    assert.deepEqual(listQueuedActions(), [createEdit("a"), createEdit("b")]);
  });

  test("actions are not coalesced across an action of another type", () => {
    const actions = [createSetK(1), createEdit("a"), createSetK(2)];
    enqueueActions(...actions);
    assert.deepEqual(listQueuedActions(), actions);
  });

  test("a sent action is not replaced, even after a disconnection", () => {
    receiveState(0);
    enqueueActions(createSetK(1));
    outbox.handleDisconnect();
    enqueueActions(createSetK(2), createSetK(3));
    assert.deepEqual(listQueuedActions(), [createSetK(1), createSetK(3)]);
  });
});

describe("acknowledgement", () => {
  test("only actions up to the applied sequence number are removed", () => {
    receiveState(0);
    enqueueActions(createEdit("a"), createEdit("b"), createEdit("c"));
    receiveState(2);
    assert.deepEqual(listQueuedActions(), [createEdit("c")]);
  });

  test("an action in flight is not resent on the same connection", () => {
    receiveState(0);
    enqueueActions(createEdit("a"), createEdit("b"));
    takeSent();
    receiveState(0);
    receiveState(1);
    assert.deepEqual(takeSent(), []);
  });

  test("isPending is true for any given type until it is acknowledged", () => {
    receiveState(0);
    enqueueActions(createSetK(1));
    assert.equal(outbox.isPending("undo", "set_k"), true);
    assert.equal(outbox.isPending("undo"), false);
    receiveState(1);
    assert.equal(outbox.isPending("set_k"), false);
  });
});

describe("resending", () => {
  beforeEach(() => {
    receiveState(5);
    enqueueActions(createEdit("a"), createEdit("b"));
    takeSent();
    outbox.handleDisconnect();
  });

  test("unacknowledged actions are resent before those enqueued offline", () => {
    enqueueActions(createEdit("c"));
    assert.deepEqual(takeSent(), []);
    receiveState(5);
    assert.deepEqual(takeSent(), [
      [6, createEdit("a")],
      [7, createEdit("b")],
      [8, createEdit("c")],
    ]);
  });

  test("an action whose acknowledgement was lost is not resent", () => {
    receiveState(6);
    assert.deepEqual(takeSent(), [[7, createEdit("b")]]);
  });

  test("actions are renumbered for a session with a lower sequence number", () => {
    receiveState(0);
    assert.deepEqual(takeSent(), [
      [1, createEdit("a")],
      [2, createEdit("b")],
    ]);
  });
});

describe("files", () => {
  test("an attachment is sent with its id, and resent after a disconnection", () => {
    const blob = new Blob(["x,y"]);
    receiveState(0);
    outbox.enqueueAction({ type: "open_file", fileName: "a.csv" }, { id: "file-1", blob });
    outbox.handleDisconnect();
    receiveState(0);
    assert.equal(transmissions.length, 2);
    for (const transmission of transmissions) {
      assert.equal(transmission.message.fileId, "file-1");
      assert.equal(transmission.blob, blob);
    }
  });

  test("actions are held while a file is pending", () => {
    receiveState(3, { isFilePending: true });
    enqueueActions(createEdit("a"));
    assert.deepEqual(takeSent(), []);
    receiveState(3);
    assert.deepEqual(takeSent(), [[4, createEdit("a")]]);
  });

  test("actions in flight when a file becomes pending are resent", () => {
    receiveState(0);
    enqueueActions({ type: "undo" }, createEdit("a"));
    takeSent();
    receiveState(1, { isFilePending: true });
    assert.deepEqual(takeSent(), []);
    receiveState(1);
    assert.deepEqual(takeSent(), [[2, createEdit("a")]]);
  });

  test("an action that replaces the table overtakes held actions, and is sent once", () => {
    receiveState(3, { isFilePending: true });
    enqueueActions(createSetK(1), OPEN_SAMPLE);
    assert.equal(transmissions[0].message.skipsPendingFile, true);
    receiveState(3, { isFilePending: true });
    assert.deepEqual(takeSent(), [[4, OPEN_SAMPLE]]);
    receiveState(4);
    assert.deepEqual(takeSent(), [[5, createSetK(1)]]);
  });
});

describe("drag throttling", () => {
  let advanceClock;

  beforeEach(({ mock }) => {
    let nowMs = 1000;
    mock.method(performance, "now", () => nowMs);
    mock.timers.enable({ apis: ["setTimeout"] });
    advanceClock = (durationMs) => {
      nowMs += durationMs;
      mock.timers.tick(durationMs);
    };
    receiveState(0);
  });

  test("only the latest position is sent in each interval", () => {
    enqueueActions(createDrag(1), createDrag(2), createDrag(3));
    advanceClock(DRAG_INTERVAL_MS - 1);
    assert.deepEqual(takeSent(), [[1, createDrag(1)]]);
    advanceClock(2);
    assert.deepEqual(takeSent(), [[2, createDrag(3)]]);
  });

  test("the final position of a drag is sent without delay", () => {
    const finalMove = { ...createDrag(3), isDragging: false };
    enqueueActions(createDrag(1), createDrag(2), finalMove);
    assert.deepEqual(takeSent(), [
      [1, createDrag(1)],
      [2, finalMove],
    ]);
  });

  test("a throttled drag does not delay a later action", () => {
    enqueueActions(createDrag(1), createDrag(2), createSetK(1));
    assert.deepEqual(takeSent(), [
      [1, createDrag(1)],
      [2, createDrag(2)],
      [3, createSetK(1)],
    ]);
  });

  test("at most MAX_IN_FLIGHT drag actions are in flight", () => {
    const dragCount = MAX_IN_FLIGHT + 5;
    for (let x = 1; x <= dragCount; x++) {
      enqueueActions(createDrag(x));
      advanceClock(DRAG_INTERVAL_MS);
    }
    assert.equal(takeSent().length, MAX_IN_FLIGHT);
    receiveState(1);
    assert.deepEqual(takeSent(), [[MAX_IN_FLIGHT + 1, createDrag(dragCount)]]);
  });
});
