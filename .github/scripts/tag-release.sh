#!/usr/bin/env bash
# Usage: tag-release.sh TAG BRANCH, with SHA256SUMS in the checkout of the default branch.
set -euo pipefail
tag=$1
branch=$2

commit() {
    git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' \
        commit --quiet --message "$1"
}

git add SHA256SUMS
commit "Release $tag"
release=$(git rev-parse HEAD)

# With the checksums, the Action at any later commit would run this release's binary in place of its own source.
git rm --quiet --cached SHA256SUMS
commit "Drop the checksums of $tag"

# `pre-commit autoupdate` finds only tags that the default branch reaches, so both are pushed or neither.
git push --quiet --atomic origin "HEAD:refs/heads/$branch" "$release:refs/tags/$tag"
