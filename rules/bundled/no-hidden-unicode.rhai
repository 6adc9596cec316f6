//! Instruction files hold no invisible or direction-changing characters, which can hide text from a
//! reviewer.

fn defaults() {
    #{
        files: [
            "**/{AGENTS,CLAUDE,GEMINI}*.md",
            "**/SKILL.md",
            ".cursorrules",
            ".{claude,cursor}/rules/**",
            ".github/**/*instructions.md",
        ],
    }
}

let invisible = `[\x{200B}\x{202A}-\x{202E}\x{2060}-\x{2069}\x{FEFF}\x{E0000}-\x{E007F}]+`;
// Emoji and some languages use joiners and variation selectors, so only three in a row count.
let run_of_joiners = `[\x{200C}\x{200D}\x{FE00}-\x{FE0F}\x{E0100}-\x{E01EF}]{3,}`;
let hidden = `${invisible}|${run_of_joiners}`;

for pattern in params.files {
    for path in glob(pattern) {
        for found in find_all(read_text(path), hidden) {
            let code_point = found.text[0].to_int();
            fail(`${path} has a hidden character, U+${code_point.to_hex().to_upper()}`, #{
                file: path,
                line: found.line,
                help: "look at the line with `cat -A`, and delete what is hidden",
            });
        }
    }
}
