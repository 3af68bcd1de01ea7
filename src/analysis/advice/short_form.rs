//! Approximates the optimal policy by a decision list: for each question, a usual answer and a few exceptions.
//!
//! Rules are fitted to what each option loses, where trials really go. Each candidate is then played
//! out exactly, and the shortest that keeps nearly all of the gain is given.

use super::Judge;
use crate::campaign::Decision;
use crate::engine::{Evaluation, Numbered, OptimalPolicy};
use crate::words::person;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

const MOST_RULES: usize = 4;
const MOST_BOUNDS: usize = 3;
/// A place in the rules that words its question in more ways than this has one question.
const MOST_WORDINGS: usize = 8;
const MOST_ANSWERS: usize = 24;
const ENOUGH: f64 = 0.95;

#[derive(Clone)]
pub(crate) struct DecisionList {
    pub(crate) text: String,
    /// The first rule that fits applies, and the last fits everywhere.
    pub(crate) rules: Vec<Rule>,
    /// This says whether some answer is not always on offer.
    pub(crate) may_be_out_of_reach: bool,
    /// The question comes up in these steps of a campaign.
    pub(crate) steps: BTreeSet<usize>,
}

impl DecisionList {
    pub(crate) fn depends_on_the_step(&self) -> bool {
        self.rules.iter().flat_map(|rule| &rule.bounds).any(|bound| bound.on == Feature::Step)
    }

    /// Gives the rules that apply in one step, which then need not name it.
    pub(crate) fn rules_in(&self, step: usize) -> Vec<Rule> {
        let (mut rules, step) = (Vec::<Rule>::new(), step as f64);
        for rule in &self.rules {
            let (of_the_step, bounds): (Vec<_>, Vec<_>) =
                rule.bounds.iter().cloned().partition(|it| it.on == Feature::Step);
            let is_reached = rules.last().is_none_or(|last| !last.bounds.is_empty());
            if is_reached && of_the_step.iter().all(|bound| bound.admits(step)) {
                // An exception that gives the usual answer is none.
                while bounds.is_empty() && rules.pop_if(|last| last.answer == rule.answer).is_some()
                {
                }
                rules.push(Rule { answer: rule.answer.clone(), bounds, mistake: None });
            }
        }
        rules
    }
}

#[derive(Clone)]
pub(crate) struct Rule {
    pub(crate) answer: String,
    pub(crate) bounds: Vec<FeatureBound>,
    /// This is the next best answer here, and what giving it every time would lose.
    pub(crate) mistake: Option<(String, f64)>,
}

/// A feature is something that a player knows when deciding. Decisions borrow its name from
/// the rules, and a finished list owns it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Feature<Name = Arc<str>> {
    Amount(Name),
    Truth(Name),
    /// The count leaves out the current try.
    TriesLeft,
    Step,
}

impl Feature<&str> {
    fn into_owned(self) -> Feature {
        match self {
            Self::Amount(name) => Feature::Amount(name.into()),
            Self::Truth(name) => Feature::Truth(name.into()),
            Self::TriesLeft => Feature::TriesLeft,
            Self::Step => Feature::Step,
        }
    }
}

#[derive(Clone)]
pub(crate) struct FeatureBound {
    pub(crate) on: Feature,
    pub(crate) least: Option<f64>,
    pub(crate) most: Option<f64>,
    feature: usize,
}

impl FeatureBound {
    fn holds(&self, features: &[f64]) -> bool {
        self.admits(features[self.feature])
    }

    fn admits(&self, value: f64) -> bool {
        self.least.is_none_or(|least| value >= least) && self.most.is_none_or(|most| value <= most)
    }
}

fn hold(bounds: &[FeatureBound], features: &[f64]) -> bool {
    bounds.iter().all(|bound| bound.holds(features))
}

/// A topic holds all the decisions that ask one question.
struct Topic {
    text: String,
    names: Vec<Feature>,
    answers: Vec<String>,
    /// A case holds the decisions that have the same features, and so look alike to a player.
    cases: Vec<(Vec<f64>, Vec<usize>)>,
}

fn known<'a>(decision: &Decision<'a>) -> impl Iterator<Item = (Feature<&'a str>, f64)> {
    let own = decision.view.knowing.iter().map(|&(name, value, is_a_truth)| {
        (if is_a_truth { Feature::Truth(name) } else { Feature::Amount(name) }, value)
    });
    let plan = [
        (Feature::TriesLeft, decision.tries_left.into()),
        (Feature::Amount("successes still wanted"), decision.successes_wanted.into()),
    ];
    let campaign = decision.step.map(|step| {
        [(Feature::Step, step as f64), (Feature::Truth(decision.loss.0), decision.loss.1.into())]
    });
    own.chain(plan).chain(campaign.into_iter().flatten())
}

fn topics(all: &[Decision]) -> Vec<Topic> {
    let mut wordings = BTreeMap::<_, Numbered<&str>>::new();
    all.iter().for_each(|decision| {
        _ = wordings
            .entry((decision.member, decision.view.place))
            .or_default()
            .number(&decision.view.question.as_str())
    });
    let (mut texts, mut members) = (Numbered::default(), Vec::<Vec<usize>>::new());
    for (number, decision) in all.iter().enumerate() {
        let ways = &wordings[&(decision.member, decision.view.place)].items;
        let text = if ways.len() > MOST_WORDINGS {
            format!("{} (and the like)", ways[0])
        } else {
            decision.view.question.clone()
        };
        let text = decision.member.map_or(text.clone(), |name| format!("{}: {text}", person(name)));
        let topic = texts.number(&text).0 as usize;
        members.resize(texts.items.len(), Vec::new());
        members[topic].push(number);
    }
    let topic = |(text, members): (String, Vec<usize>)| {
        let (mut names, mut answers, mut alike, mut cases) =
            (Numbered::default(), Numbered::default(), Numbered::default(), Vec::new());
        for &member in &members {
            known(&all[member]).for_each(|(feature, _)| _ = names.number(&feature));
            all[member].view.options.iter().for_each(|option| _ = answers.number(option));
        }
        for member in members {
            let mut features = vec![f64::NAN; names.items.len()];
            known(&all[member])
                .for_each(|(feature, value)| features[names.number(&feature).0 as usize] = value);
            let (case, is_new) =
                alike.number(&Vec::from_iter(features.iter().map(|value| value.to_bits())));
            cases.extend(is_new.then(|| (features, Vec::new())));
            cases[case as usize].1.push(member);
        }
        answers.items.truncate(MOST_ANSWERS);
        let names = names.items.into_iter().map(Feature::into_owned).collect();
        Topic { text, names, answers: answers.items, cases }
    };
    texts.items.into_iter().zip(members).map(topic).collect()
}

/// An answer that is not on offer stands for the last option, which is mostly the most that is allowed.
fn option(decision: &Decision, answer: &str) -> usize {
    let options = &decision.view.options;
    options.iter().position(|option| option == answer).unwrap_or(options.len() - 1)
}

/// A stake is a case's features, and what some other answer gains there.
type Stake<'a> = (&'a [f64], f64);

impl Topic {
    /// Finds the stretch of one feature over which the most is gained, as the subarray of the greatest sum.
    fn best_bound(
        &self,
        feature: usize,
        stakes: &[Stake],
        others: &[FeatureBound],
    ) -> Option<(FeatureBound, f64)> {
        let inside = stakes
            .iter()
            .filter(|(features, _)| hold(others, features) && !features[feature].is_nan());
        let mut points = Vec::from_iter(inside.map(|(features, gain)| (features[feature], *gain)));
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let points = Vec::from_iter(
            points
                .chunk_by(|a, b| a.0 == b.0)
                .map(|same| (same[0].0, same.iter().map(|point| point.1).sum::<f64>())),
        );
        let (mut best, mut first, mut sum) = ((0, 0, f64::NEG_INFINITY), 0, 0.0);
        for (last, (_, gain)) in points.iter().enumerate() {
            (first, sum) = if sum < 0.0 { (last, *gain) } else { (first, sum + gain) };
            if sum > best.2 {
                best = (first, last, sum);
            }
        }

        let (least, most) = (
            (best.0 > 0).then(|| points[best.0].0),
            (best.1 + 1 < points.len()).then(|| points[best.1].0),
        );
        least.or(most).map(|_| {
            (FeatureBound { on: self.names[feature].clone(), least, most, feature }, best.2)
        })
    }

    /// Finds the bounds within which the most is gained, and that gain.
    fn best_bounds(&self, stakes: &[Stake]) -> (Vec<FeatureBound>, f64) {
        let gain = |bounds: &[FeatureBound]| {
            stakes
                .iter()
                .filter(|(features, _)| hold(bounds, features))
                .map(|stake| stake.1)
                .sum::<f64>()
        };
        let peak =
            stakes.iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(&[][..], |stake| stake.0);
        let at_the_peak =
            peak.iter().zip(&self.names).enumerate().filter(|(_, (value, _))| !value.is_nan());
        let at_the_peak = at_the_peak.map(|(feature, (&value, on))| FeatureBound {
            on: on.clone(),
            least: Some(value),
            most: Some(value),
            feature,
        });
        let improved = [Vec::new(), at_the_peak.collect()].map(|mut bounds| {
            let refit = |bounds: &mut Vec<FeatureBound>, feature: usize| {
                bounds.retain(|bound| bound.feature != feature);
                bounds.extend(self.best_bound(feature, stakes, bounds).map(|(bound, _)| bound));
            };
            (0..3 * self.names.len())
                .for_each(|round| refit(&mut bounds, round % self.names.len()));
            // What hardly matters is left out, and so is an end that hardly does.
            loop {
                let without = |at: usize| [&bounds[..at], &bounds[at + 1..]].concat();
                let opened = |at: usize, bound: FeatureBound| {
                    [&bounds[..at], &[bound], &bounds[at + 1..]].concat()
                };
                let two_ended = bounds.iter().enumerate().filter(|(_, bound)| {
                    bounds.len() <= MOST_BOUNDS
                        && bound.least.zip(bound.most).is_some_and(|(least, most)| least < most)
                });
                let wider = two_ended.flat_map(|(at, bound)| {
                    [
                        opened(at, FeatureBound { least: None, ..bound.clone() }),
                        opened(at, FeatureBound { most: None, ..bound.clone() }),
                    ]
                });
                let simpler = (0..bounds.len())
                    .map(without)
                    .chain(wider)
                    .map(|bounds| (gain(&bounds), bounds))
                    .max_by(|a, b| a.0.total_cmp(&b.0));
                match simpler {
                    Some((kept, simpler))
                        if bounds.len() > MOST_BOUNDS || kept >= 0.98 * gain(&bounds) =>
                    {
                        bounds = simpler
                    }
                    _ => break,
                }
            }
            bounds.sort_by_key(|bound| bound.feature);
            (gain(&bounds), bounds)
        });
        let [(first, plain), (second, other)] = improved;
        if second > 1.02 * first.max(0.0) { (other, second) } else { (plain, first) }
    }

    /// Fits a usual answer and its exceptions, each with its gain, so that the least is lost with the fewest rules.
    fn fit(
        &self,
        all: &[Decision],
        best: &OptimalPolicy,
        weights: &[f64],
        most_rules: usize,
    ) -> Vec<(Rule, f64)> {
        let loss = |members: &[usize], answer: &str| {
            members
                .iter()
                .map(|&member| weights[member] * best.losses[member][option(&all[member], answer)])
                .sum::<f64>()
        };
        let losses = Vec::from_iter(self.cases.iter().map(|(_, members)| {
            Vec::from_iter(self.answers.iter().map(|answer| loss(members, answer)))
        }));
        let total = |answer: usize| losses.iter().map(|losses| losses[answer]).sum::<f64>();
        let mut otherwise = Vec::from_iter(0..self.answers.len());
        otherwise.sort_by(|&a, &b| total(a).total_cmp(&total(b)));
        otherwise.truncate(2);
        otherwise.sort_unstable();
        let fitted = otherwise.into_iter().map(|otherwise| {
            let (mut rules, mut open, mut left) =
                (Vec::new(), Vec::from_iter(0..self.cases.len()), total(otherwise));
            while rules.len() < most_rules {
                let exception = |answer: usize| {
                    let stakes = open.iter().map(|&case| {
                        (
                            self.cases[case].0.as_slice(),
                            losses[case][otherwise] - losses[case][answer],
                        )
                    });
                    (answer, self.best_bounds(&Vec::from_iter(stakes)))
                };
                let next = (0..self.answers.len())
                    .filter(|&answer| answer != otherwise)
                    .map(exception)
                    .max_by(|a, b| a.1.1.total_cmp(&b.1.1));
                let Some((answer, (bounds, gain))) =
                    next.filter(|(_, (bounds, gain))| *gain > 1e-13 && !bounds.is_empty())
                else {
                    break;
                };
                open.retain(|&case| !hold(&bounds, &self.cases[case].0));
                rules.push((
                    Rule { answer: self.answers[answer].clone(), bounds, mistake: None },
                    gain,
                ));
                left -= gain;
            }
            rules.push((
                Rule { answer: self.answers[otherwise].clone(), bounds: Vec::new(), mistake: None },
                f64::INFINITY,
            ));
            (left.max(0.0), rules)
        });
        // The earlier answer spends less, so it is the rule unless the other is clearly better.
        fitted
            .reduce(|first, other| {
                if other.0 < 0.8 * first.0 - 1e-13
                    || other.0 <= first.0 + 1e-13 && other.1.len() < first.1.len()
                {
                    other
                } else {
                    first
                }
            })
            .unwrap_or_default()
            .1
    }
}

fn picks(topics: &[Topic], forms: &[Vec<Rule>], all: &[Decision]) -> Vec<usize> {
    let mut picks = vec![0; all.len()];
    for (topic, rules) in topics.iter().zip(forms) {
        for (features, members) in &topic.cases {
            let rule = rules.iter().find(|rule| hold(&rule.bounds, features));
            members.iter().for_each(|&member| {
                picks[member] = rule.map_or(0, |rule| option(&all[member], &rule.answer))
            });
        }
    }
    picks
}

/// Gives the questions with their rules, and the option that those rules take in each decision.
pub(super) fn find(
    judge: &Judge,
    best: &OptimalPolicy,
    at_best: &Evaluation,
    usually: Option<&Evaluation>,
) -> (Vec<DecisionList>, Vec<usize>) {
    let (all, topics) = (&judge.decisions.all, topics(&judge.decisions.all));
    let (top, usual) = (judge.score(Some(at_best)), judge.score(usually));
    let enough =
        if usual.is_finite() && top > usual { usual + ENOUGH * (top - usual) } else { top }
            - 1e-11 * top.abs().max(1.0);
    // A short form strays from best play, and must still make sense where it gets to.
    let astray = judge.decisions.evaluate(|decision, option| {
        0.2 / all[decision].view.options.len() as f64
            + if option == best.picks[decision] { 0.8 } else { 0.0 }
    });
    let (mut chosen, mut chosen_score) = (Vec::new(), f64::NAN);
    for most_rules in 0..=MOST_RULES {
        let mut weights = astray.as_ref().unwrap_or(at_best).met.clone();
        for _ in 0..3 {
            let fitted = Vec::from_iter(
                topics.iter().map(|topic| topic.fit(all, best, &weights, most_rules)),
            );
            let worth_saying = 0.01
                * fitted
                    .iter()
                    .flatten()
                    .map(|(_, gain)| *gain)
                    .filter(|gain| gain.is_finite())
                    .sum::<f64>();
            let kept = |rules: Vec<(Rule, f64)>| {
                rules
                    .into_iter()
                    .filter(|(_, gain)| *gain >= worth_saying)
                    .map(|(rule, _)| rule)
                    .collect()
            };
            let forms = Vec::from_iter(fitted.into_iter().map(kept));
            let played = judge.play(&picks(&topics, &forms, all));
            let score = judge.score(played.as_ref());
            if chosen.is_empty()
                || score > chosen_score + 0.005 * (top - usual).min(top.abs()) + 1e-13
            {
                (chosen, chosen_score) = (forms, score);
            }
            weights
                .iter_mut()
                .zip(played.iter().flat_map(|played| &played.met))
                .for_each(|(weight, met)| *weight = 0.5 * (*weight + met));
        }
        if chosen_score >= enough {
            break;
        }
    }
    // Exceptions were fitted one by one, and some gain nothing beside the others.
    for topic in 0..chosen.len() {
        for exception in (0..chosen[topic].len() - 1).rev() {
            let mut shorter = chosen.clone();
            shorter[topic].remove(exception);
            let score = judge.score(judge.play(&picks(&topics, &shorter, all)).as_ref());
            if score >= chosen_score - 0.002 * (top - usual).min(top.abs()) - 1e-13 {
                (chosen, chosen_score) = (shorter, score);
            }
        }
    }
    let questions = topics.iter().enumerate().map(|(number, topic)| {
        let with_its_mistake = |(place, rule): (usize, &Rule)| {
            let mistakes =
                topic.answers.iter().filter(|answer| **answer != rule.answer).take(6).map(
                    |answer| {
                        let mut forms = chosen.clone();
                        forms[number][place].answer.clone_from(answer);
                        (
                            answer.clone(),
                            chosen_score
                                - judge.score(judge.play(&picks(&topics, &forms, all)).as_ref()),
                        )
                    },
                );
            Rule {
                mistake: mistakes
                    .filter(|(_, loss)| loss.is_finite())
                    .min_by(|a, b| a.1.total_cmp(&b.1)),
                ..rule.clone()
            }
        };
        let mut members = topic.cases.iter().flat_map(|(_, members)| members);
        let steps = members.clone().filter_map(|&member| all[member].step).collect();
        let may_be_out_of_reach = members.any(|&member| {
            chosen[number].iter().any(|rule| !all[member].view.options.contains(&rule.answer))
        });
        DecisionList {
            text: topic.text.clone(),
            rules: chosen[number].iter().enumerate().map(with_its_mistake).collect(),
            may_be_out_of_reach,
            steps,
        }
    });
    (questions.collect(), picks(&topics, &chosen, all))
}
