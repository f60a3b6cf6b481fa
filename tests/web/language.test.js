import assert from "node:assert/strict";
import { test } from "node:test";
import { joinSentences, translate } from "../../knnviz/web/i18n.js";
import { matchLanguage } from "../../knnviz/web/language.js";

test("the first available preference wins, with or without its region", () => {
  const available = ["en", "ko", "zh-CN"];
  assert.equal(matchLanguage([null, "fr", "ko-KR", "en"], available), "ko");
  assert.equal(matchLanguage(["ZH_cn", "ko"], available), "zh-CN");
  assert.equal(matchLanguage(["zh"], available), "zh-CN");
  assert.equal(matchLanguage(["fr"], available), "en");
});

test("a parameter's braces are not placeholders", () => {
  const text = translate("{name} has {count:count row}", { name: "{count}", count: 1200 });
  assert.equal(text, "{count} has 1,200 rows");
});

test("no space follows a sentence that ends in full-width punctuation", () => {
  assert.equal(joinSentences(["一。", "Two.", "三？", ""]), "一。Two. 三？");
});
