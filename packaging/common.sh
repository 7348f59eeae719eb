# shellcheck shell=bash
# What scripts/package and scripts/package-installers share. They set `root` first.
dist=${root:?}/dist
version=$(sed -n 's/^version = "\(.*\)"/\1/p' "$root/Cargo.toml")

fail() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# Prints a file of this folder with the version and the repository filled in.
filled() {
  sed "s|\"0\.0\.0\"|\"$version\"|; s|OWNER/tacit|${GITHUB_REPOSITORY:-OWNER/tacit}|" "$root/packaging/$1"
}

# The newest glibc whose symbols a Linux binary uses, such as 2.35.
glibc_needed() {
  command -v readelf >/dev/null || fail "install binutils, for readelf"
  readelf --version-info --wide "$1" | sed -n 's/.*Name: GLIBC_\(2\.[0-9]*\).*/\1/p' | sort -t . -k 2n | tail -n 1 |
    grep . || fail "$1 is not a Linux binary that uses glibc"
}

# Moves a file of the current folder to dist/, puts its checksum beside it, and prints its path.
deliver() {
  local digest=(sha256sum)
  command -v sha256sum >/dev/null || digest=(shasum -a 256)
  mkdir -p "$dist"
  "${digest[@]}" "$1" >"$dist/$1.sha256"
  mv "$1" "$dist"
  echo "$dist/$1"
}
