"""A download as the messages that deliver it to a tab."""

from collections.abc import Iterator

from knnviz.errors import report_error
from knnviz.export.downloads import iter_download
from knnviz.export.offline_assets import OfflineAssets
from knnviz.session.protocol import DownloadReply, DownloadRequest
from knnviz.session.session import Session


def stream_download(
    session: Session, request: DownloadRequest, assets: OfflineAssets | None = None
) -> Iterator[bytes | DownloadReply]:
    """Yield the chunks, then the reply. The tab discards the chunks if the reply has an error."""
    try:
        file_name, chunks = iter_download(session, request.kind, request.plot_svg, assets)
        yield from chunks
    except Exception as error:
        yield DownloadReply(request.kind, error=str(report_error(error)))
    else:
        yield DownloadReply(request.kind, file_name)
