//! Instruction files hold no invisible or direction-changing characters, which can hide text from a reviewer.

fn defaults() {
    #{ files: ["**/{AGENTS,CLAUDE,GEMINI}*.md", "**/SKILL.md", ".cursorrules", ".{claude,cursor}/rules/**", ".github/**/*instructions.md"] }
}

// Joiners and single variation selectors are part of emoji and of some scripts, so only runs of them count.
let hidden = `[\x{200B}\x{202A}-\x{202E}\x{2060}-\x{2069}\x{FEFF}\x{E0000}-\x{E007F}]+|[\x{200C}\x{200D}\x{FE00}-\x{FE0F}\x{E0100}-\x{E01EF}]{3,}`;

for pattern in params.files {
    for path in glob(pattern) {
        for found in find_all(read_text(path), hidden) {
            fail(`${path} has a hidden character, U+${found.text[0].to_int().to_hex().to_upper()}`, #{
                file: path,
                line: found.line,
                help: "look at the line with `cat -A`, and delete what is hidden",
            });
        }
    }
}
