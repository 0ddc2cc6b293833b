use std::task::Poll;

use unawait::*;

use crate::{Log, poll_once, seconds, seeded};

/// When each of four sends ends, if a message is taken every second.
fn send_times(capacity: usize) -> Vec<u64> {
    simulate(async {
        let (sender, receiver) = channel(capacity);
        spawn(async move {
            for expected in 0..4 {
                delay(seconds(1)).await;
                assert_eq!(receiver.recv().await, Some(expected));
            }
        });
        let mut times = Vec::new();
        for message in 0..4 {
            sender.send(message).await.unwrap();
            times.push(now().as_secs());
        }
        times
    })
}

#[test]
fn a_full_channel_suspends_its_sender() {
    assert_eq!(send_times(2), [0, 0, 1, 2]);
}

#[test]
fn capacity_zero_is_a_rendezvous() {
    assert_eq!(send_times(0), [1, 2, 3, 4]);
}

#[test]
fn waiting_senders_and_receivers_are_served_in_order() {
    block_on(async {
        let (sender, receiver) = channel(0);
        let receive = |receiver: Receiver<u32>| async move { receiver.recv().await.unwrap() };
        let send = |sender: Sender<u32>, n| async move { sender.send(n).await.unwrap() };
        let receivers: Vec<_> = (0..4).map(|_| spawn(receive(receiver.clone()))).collect();
        (0..8).for_each(|n| drop(spawn(send(sender.clone(), n))));
        assert_eq!(join_all(receivers).await.unwrap(), [0, 1, 2, 3]);
        for expected in 4..8 {
            assert_eq!(receiver.recv().await, Some(expected));
        }
    });
}

#[test]
fn a_newcomer_does_not_overtake_a_waiting_receiver() {
    block_on(async {
        let (sender, receiver) = channel(1);
        let mut first = Box::pin(receiver.recv());
        assert!(poll_once(&mut first).await.is_pending());
        sender.try_send(7).unwrap();
        assert_eq!(receiver.try_recv(), None);
        assert!(poll_once(&mut Box::pin(receiver.recv())).await.is_pending());
        assert_eq!(poll_once(&mut first).await, Poll::Ready(Some(7)));
    });
}

#[test]
fn a_receiver_cancelled_after_its_wake_passes_the_message_on() {
    simulate(async {
        let (sender, receiver) = channel(1);
        let start = |receiver: Receiver<u32>| spawn(async move { receiver.recv().await });
        let (first, second) = (start(receiver.clone()), start(receiver));
        yield_now().await;
        sender.try_send(7).unwrap();
        first.cancel();
        assert_eq!(second.await.unwrap(), Some(7));
    });
}

#[test]
fn a_cancelled_sender_takes_its_message_back() {
    simulate(async {
        let (sender, receiver) = channel(0);
        assert!(timeout(seconds(1), sender.send(7)).await.is_err());
        assert_eq!(receiver.try_recv(), None);
    });
}

#[test]
fn a_sender_cancelled_after_its_wake_has_sent_nothing_and_passes_its_place_on() {
    for capacity in 0..3 {
        simulate(async {
            let (sender, receiver) = channel(capacity);
            (0..capacity).for_each(|_| sender.try_send("early").unwrap());
            let mut sends = ["dropped", "kept"].map(|message| Box::pin(sender.send(message)));
            for send in &mut sends {
                assert!(poll_once(send).await.is_pending());
            }
            let [dropped, kept] = sends;
            let mut got = Vec::new();
            if let Poll::Ready(message) = poll_once(&mut Box::pin(receiver.recv())).await {
                got.extend(message);
            }
            drop(dropped);
            got.extend(receiver.try_recv());
            kept.await.unwrap();
            got.extend(std::iter::from_fn(|| receiver.try_recv()));
            assert_eq!(got, [vec!["early"; capacity], vec!["kept"]].concat());
        });
    }
}

#[test]
fn a_newcomer_does_not_take_the_place_of_a_sender_that_was_woken() {
    block_on(async {
        let (sender, receiver) = channel(1);
        sender.try_send(1).unwrap();
        let mut second = Box::pin(sender.send(2));
        assert!(poll_once(&mut second).await.is_pending());
        assert_eq!(receiver.try_recv(), Some(1));
        assert_eq!(sender.try_send(3), Err(TrySendError::Full(3)));
        assert_eq!((second.await, receiver.try_recv()), (Ok(()), Some(2)));
    });
}

#[test]
fn try_recv_on_a_rendezvous_lets_one_sender_go_on() {
    block_on(async {
        let (sender, receiver) = channel(0);
        let [mut first, mut second] = [1, 2].map(|message| Box::pin(sender.send(message)));
        assert!(poll_once(&mut first).await.is_pending());
        assert!(poll_once(&mut second).await.is_pending());
        assert_eq!([receiver.try_recv(), receiver.try_recv()], [None, None]);
        assert_eq!((first.await, receiver.try_recv()), (Ok(()), Some(1)));
        assert!(poll_once(&mut second).await.is_pending());
    });
}

#[test]
fn receivers_get_what_is_left_and_then_none() {
    simulate(async {
        let (sender, receiver) = channel(1);
        let start = |receiver: Receiver<u32>| spawn(async move { receiver.recv().await });
        let jobs = [(); 3].map(|()| start(receiver.clone()));
        yield_now().await;
        sender.send(7).await.unwrap();
        drop(sender);
        assert_eq!(join_all(jobs).await.unwrap(), [Some(7), None, None]);
    });
}

#[test]
fn a_sender_gets_its_message_back_once_the_receivers_are_gone() {
    simulate(async {
        let (sender, receiver) = channel(0);
        spawn(async { drop(receiver) });
        assert_eq!(sender.send(1).await, Err(SendError(1)));
        assert_eq!(sender.send(2).await, Err(SendError(2)));
        assert_eq!(sender.try_send(3), Err(TrySendError::Closed(3)));
    });
}

#[test]
fn unread_messages_are_dropped_with_the_last_receiver() {
    let (log, (sender, receiver)) = (Log::default(), channel(1));
    sender.try_send(log.on_drop("unread")).unwrap();
    drop(receiver);
    assert_eq!(log.take(), ["unread"]);
}

#[test]
fn try_send_on_a_rendezvous_needs_a_waiting_receiver() {
    block_on(async {
        let (sender, receiver) = channel(0);
        assert_eq!(sender.try_send(1), Err(TrySendError::Full(1)));
        let job = spawn(async move { receiver.recv().await });
        yield_now().await;
        assert_eq!(sender.try_send(2), Ok(()));
        assert_eq!(sender.try_send(3), Err(TrySendError::Full(3)));
        assert_eq!(job.await.unwrap(), Some(2));
    });
}

#[test]
fn receivers_that_keep_giving_up_lose_no_message_on_a_pool() {
    async fn exchange(capacity: usize) -> Vec<u32> {
        let (sender, receiver) = channel(capacity);
        for first in [0, 50, 100] {
            let sender = sender.clone();
            spawn(async move {
                for message in first..first + 50 {
                    sender.send(message).await.unwrap();
                }
            });
        }
        drop(sender);
        let impatient = |receiver: Receiver<u32>| async move {
            let mut messages = Vec::new();
            loop {
                let mut attempt = Box::pin(receiver.recv());
                if let Poll::Ready(message) = poll_once(&mut attempt).await {
                    messages.extend(message);
                }
                yield_now().await;
                drop(attempt);
                match receiver.recv().await {
                    Some(message) => messages.push(message),
                    None => return messages,
                }
            }
        };
        let jobs = [(); 2].map(|()| spawn(impatient(receiver.clone())));
        let mut messages = Vec::new();
        while let Some(message) = receiver.recv().await {
            messages.push(message);
        }
        messages.extend(join_all(jobs).await.unwrap().concat());
        messages.sort();
        messages
    }
    for seed in 0..6 {
        for runtime in [seeded(seed), Runtime::new()] {
            let program = with_context(&Dispatcher::pool(3), exchange(seed as usize % 3));
            assert_eq!(runtime.block_on(program), Vec::from_iter(0..150));
        }
    }
}
