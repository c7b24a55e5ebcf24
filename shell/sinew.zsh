#compdef sinew sinewd

local -a candidates
candidates=(${(f)"$(${~words[1]} --complete "${(@)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
if (($#candidates)); then
  candidates=("${(@)candidates/$'\t'/:}")
  _describe 'sinew' candidates
else
  _files
fi
