"""One browser tab's scene, its history and its derived results, independent of any transport.

`Session.dispatch_action` applies every action, and `updates.build_update` builds the reply.
"""
