# shellcheck shell=sh

# Usage: check_links FOLDER
# The links and their anchors, in the pages of a checkout or of an installation.
check_links() {
  lychee=$PWD/build/lychee/bin/lychee
  [ -x "$lychee" ] || micromamba create -q -y -p "${lychee%/bin/*}" -c conda-forge 'lychee=0.23'
  (cd "$1" && "$lychee" --offline --include-fragments --no-progress --no-ignore ./*.md docs/*.md)
}
