#import "parts.typ": figure-of, typeset
#let data = json("data.json")
#set document(title: data.title, keywords: "A figure by scribe", date: none)
#set page(width: data.width * 1mm, height: auto, margin: 1mm, fill: white)
#show: typeset
#figure-of(data.figure, data.figure.caption, 200mm)
