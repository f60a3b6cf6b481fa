"""The command line of the site's build."""

import argparse
from pathlib import Path

from scripts.build_site.dependencies import PROJECT_ROOT, BuildError
from scripts.build_site.release import build_site_files, check_output_directory, write_site


def main() -> None:
    parser = argparse.ArgumentParser(description="Build the static site.")
    parser.add_argument(
        "--output",
        type=Path,
        default=PROJECT_ROOT / "dist" / "site",
        metavar="DIRECTORY",
        help="an empty directory, or an earlier build to replace (default: dist/site)",
    )
    output_directory = parser.parse_args().output
    try:
        check_output_directory(output_directory)
        files = build_site_files()
    except BuildError as error:
        raise SystemExit(str(error)) from None
    write_site(files, output_directory)
    size_mb = sum(map(len, files.values())) / 1e6
    print(f"Built {output_directory}: {len(files)} files, {size_mb:.1f} MB.")


if __name__ == "__main__":
    main()
