import assert from "node:assert/strict";
import { test } from "node:test";
import { computeAreaFraction, fitBox, isBoxFilled } from "../../knnviz/web/plot/axis_fit.js";
import { getCorners } from "../../knnviz/web/plot/geometry.js";

/** @import { Box } from "../../knnviz/web/protocol.js" */

/** @type {Box} */
const bounds = [0, 80, 0, 500];
const margins = { bounds, marginFraction: 0.05 };

test("an axis covers the circle only if the rows still fill it", () => {
  const box = fitBox(getCorners(bounds), getCorners([-80, 60, -20, 100]), margins);
  assert.deepEqual(box, [-4, 84, -46, 526]);
  assert.ok(isBoxFilled(bounds, box));
});

test("a box is not filled once the rows shrink on one axis", () => {
  assert.ok(!isBoxFilled([0, 50, 0, 500], fitBox(getCorners(bounds), [], margins)));
});

test("the area fraction is the same for a box that is too wide or too tall", () => {
  assert.equal(computeAreaFraction([0, 1, 0, 1], 1, 800, 400), 0.5);
  assert.equal(computeAreaFraction([0, 1, 0, 1], 0.25, 800, 400), 0.5);
});
