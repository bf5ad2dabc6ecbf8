# Writes the Alzheimer example from the R package modeldata. Run it from the project's top folder.
panel <- as.data.frame(modeldata::ad_data)
panel <- panel[c("Class", setdiff(names(panel), "Class"))]
write.csv(panel, "resources/examples/alzheimer.csv", row.names = FALSE, quote = FALSE)
