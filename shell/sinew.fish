# Completes sinew and sinewd in fish.

function __sinew_complete
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l unfinished (commandline --current-token --cut-at-cursor)
    $words[1] --complete $words[2..] "$unfinished" 2>/dev/null | string match '*'
    or __fish_complete_path "$unfinished"
end

for program in sinew sinewd
    complete --erase --command $program
    complete --command $program --no-files --arguments '(__sinew_complete)'
end
