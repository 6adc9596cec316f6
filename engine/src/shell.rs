//! Reading a shell line far enough to see which programs it runs.

/// The simple commands of a shell line, each as its words, without leading assignments or redirections.
pub fn simple_commands(line: &str) -> Vec<Vec<String>> {
    let words = shlex::split(line).unwrap_or_else(|| line.split_whitespace().map(str::to_owned).collect());
    let mut commands = vec![Vec::new()];
    let mut redirected = false;
    for word in words {
        let text = word.trim_start_matches('(').trim_end_matches([';', ')']);
        let is_operator = ["&&", "||", "|", "&", ""].contains(&text);
        redirected |=
            text.trim_start_matches(['1', '2', '&']).starts_with('>') || text == "<" || text.starts_with("<<");
        if let Some(command) = commands.last_mut().filter(|_| !is_operator && !redirected) {
            let is_prelude = text.contains('=') || text == "$";
            command.extend((!command.is_empty() || !is_prelude).then(|| text.to_owned()));
        }
        if is_operator || word.ends_with(';') {
            commands.push(Vec::new());
            redirected = false;
        }
    }
    commands.retain(|command| !command.is_empty());
    commands
}
