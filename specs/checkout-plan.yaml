title: How many visitors does a checkout test need?
description: A plan from guesses. Nothing has been measured.
design: unpaired
measure: {name: conversion, better: higher}
assume: {current: {proportion: 4%}, redesign: {proportion: 4.4%}}
hypothesis: better
power: {effect: 10% relative, target: 80%}
accuracy: 0.25pp
