//! The strongly connected components of a graph, by Tarjan's algorithm.

const UNSEEN: u32 = u32::MAX;
const DONE: u32 = u32::MAX - 1;

/// Gives the components that the roots reach, each after all that it leads to.
pub(crate) fn components<Next: Iterator<Item = usize>>(
    nodes: usize,
    roots: impl IntoIterator<Item = usize>,
    leads_to: impl Fn(usize) -> Next,
) -> Vec<Vec<usize>> {
    // A node that is still open has here the lowest place in `open` that it is known to reach.
    let mut lowest = vec![UNSEEN; nodes];
    let (mut open, mut path, mut found) = (Vec::new(), Vec::new(), Vec::new());
    for root in roots {
        let mut entering = Some(root).filter(|&root| lowest[root] == UNSEEN);
        loop {
            if let Some(node) = entering.take() {
                lowest[node] = open.len() as u32;
                path.push((node, open.len(), leads_to(node)));
                open.push(node);
            }
            let Some((node, place, onward)) = path.last_mut() else { break };
            match onward.next() {
                Some(next) if lowest[next] == UNSEEN => entering = Some(next),
                Some(next) => lowest[*node] = lowest[*node].min(lowest[next]),
                None => {
                    let reached = lowest[*node];
                    if reached as usize == *place {
                        let component = open.split_off(*place);
                        component.iter().for_each(|&node| lowest[node] = DONE);
                        found.push(component);
                    }
                    path.pop();
                    if let Some(&(before, ..)) = path.last() {
                        lowest[before] = lowest[before].min(reached);
                    }
                }
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_component_comes_after_those_that_it_leads_to() {
        let edges: [&[usize]; 6] = [&[1], &[2, 3], &[0], &[4], &[3, 4], &[0]];
        let found = components(6, [0], |node| edges[node].iter().copied());
        assert_eq!(found, [vec![3, 4], vec![0, 1, 2]]);
    }
}
