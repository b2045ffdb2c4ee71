#!/bin/sh
# copy.sh SOURCE TRY_SCRIPT COMMAND: run an outside agent on a copy of the source in this folder.
exec <fz-prompt.txt
cp -RP "$1/." . && chmod -R u+w . || exit 125

# Links and a work tree's .git file could lead back to the original.
[ -d .git ] || rm -f .git
find . -type l -lname '/*' -delete

printf '%s\n' "$2" >fz-try && chmod +x fz-try || exit 125
exec /bin/sh -c "$3"
