"""A whole HTTP response in memory, for middleware that caches or rewrites it."""

from starlette.types import ASGIApp, Message, Receive, Scope, Send

type BufferedResponse = tuple[Message, bytes]  # the "http.response.start" message and the body


async def fetch_response(app: ASGIApp, scope: Scope, receive: Receive) -> BufferedResponse:
    messages: list[Message] = []

    async def collect_message(message: Message) -> None:
        messages.append(message)

    await app(scope, receive, collect_message)
    return messages[0], b"".join(message.get("body", b"") for message in messages)


async def send_response(response: BufferedResponse, send: Send) -> None:
    start, body = response
    # The headers are copied, as outer middleware may modify them.
    await send({**start, "headers": list(start["headers"])})
    await send({"type": "http.response.body", "body": body})
