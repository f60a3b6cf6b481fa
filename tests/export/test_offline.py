"""The offline page's embedded data and modules."""

import base64
import json
import re

from knnviz.export.offline import build_import_map, build_offline_page
from knnviz.export.offline_assets import read_offline_assets
from knnviz.scene.actions import SetQuestion
from knnviz.scene.reducers import reduce_scene
from knnviz.scene.samples import open_sample
from support.sessions import compute_results


def test_import_map_resolves_every_static_import():
    imports = json.loads(build_import_map(read_offline_assets()))["imports"]
    specifiers = set()
    for data_url in imports.values():
        source = base64.b64decode(data_url.partition(",")[2]).decode()
        specifiers.update(re.findall(r'^(?:import|export \{)[^;"]*"([^"]+)";', source, re.M))
    assert {"knnviz/dom.js", "knnviz/app/explorer.js"} <= specifiers <= imports.keys()


def test_embedded_data_is_escaped_and_hides_the_answer():
    scene = reduce_scene(open_sample("letters"), SetQuestion("</script> Which?"))
    page = build_offline_page(compute_results(scene))
    data = json.loads(re.search(r'id="scene">(.*?)</script>', page)[1])
    assert (data["question"]["text"], data["question"]["isHidden"]) == ("</script> Which?", True)
    assert data["answer"]["figureVersion"] == data["figure"]["version"]
    assert 'import "knnviz/app/offline.js"' in page
    assert '"knnviz/app/offline.js": "data:' in page
