"""The explicit options of a command line, applied to the scene of a project."""

from copy import replace

from knnviz.analysis.defaults import choose_roles
from knnviz.analysis.request import Request
from knnviz.scene import transforms
from knnviz.scene.normalization import normalize_scene
from knnviz.scene.scene import Scene
from knnviz.tables.inference.roles import suggest_task


def override_settings(scene: Scene, request: Request) -> Scene:
    """Apply each option that `request` sets explicitly, as the page's control for it would."""
    table, values = scene.table, request.get_explicit_values()
    if role_values := {name: values.pop(name) for name in ("fill", "merge") if name in values}:
        scene = normalize_scene(replace(scene, roles=replace(scene.roles, **role_values)))
    if request.label is not None:
        scene = transforms.with_label(scene, table.resolve_name(request.label))
    retyped_names = set(map(table.resolve_name, [*request.options.kinds, *request.options.orders]))
    if request.task:
        values["task"] = request.task
    elif scene.roles.label in retyped_names:
        values["task"] = suggest_task(table[scene.roles.label])
    if request.features is not None:
        roles = choose_roles(
            table,
            scene.roles.label or None,
            request.features,
            scene.roles.merge,
            values.get("task", scene.hyperparameters.task),
        )
        # `with_features` orders two features as the axes, but --query relies on the given order.
        axes = roles.features if len(roles.features) == 2 else None
        is_plane = axes and all(table[name].kind == "number" for name in axes)
        scene = replace(scene, axes=axes if is_plane else None)
        scene = transforms.with_features(scene, roles.features)
    if retyped_names:
        scene = normalize_scene(scene, rescale=True)
    scaling = values.pop("scaling", None)
    if values:
        scene = transforms.with_hyperparameters(scene, **values)
    return scene if scaling is None else transforms.with_scaling(scene, scaling)
